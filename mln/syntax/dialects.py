"""Where the languages of other engines differ from the native one."""

from dataclasses import dataclass

from mln.errors import MlnError, did_you_mean


@dataclass(frozen=True)
class Dialect:
    name: str
    splits_weight: bool = False  # over the clauses of a formula
    tight_quantifiers: bool = False  # bind the next formula only
    quotes_matter: bool = False  # K and "K" are two constants
    chains_left: bool = False  # a => b => c is (a => b) => c
    marked_variables: bool = False  # ?x is a variable and x a constant: pracmln's other grammar
    plus_is_template: bool = True
    world: str = "closed"  # of a predicate that is not queried: closed, open, or closed if it has evidence
    soft_evidence: str = "prior"  # prior, marginal or refused
    unsupported: tuple[tuple[str, str], ...] = ()  # a pattern for each construct that is refused, and its name

    @property
    def native(self) -> bool:
        return self.name == "native"


_NOT_FROM_ALCHEMY = (
    (r"\[", "an indivisible formula in [ ]"),
    (r"^[-+\d.]*\s*:", "a utility"),
    (r"\)\s*\*\s*\(", "a hybrid formula with a real-valued term"),
    (r"\b(substr|concat)\(", "a built-in string function"),
)
_NOT_FROM_TUFFY = (
    (r"^(FD|FUNCTIONAL DEPENDENCY)\s*:", "a functional dependency"),
    (r"^\[\+?Label", "a [Label] tag"),
    (r"^\[\s*priorProb", "a scoping rule with [priorProb]"),
    (r"^\*\*|^\w+\*\(", "a predicate marked ** or with * after its name"),
    (r"^[@$].*:-", "an intermediate or post-processing Datalog rule"),
    (r"\+\s*[A-Za-z]\w*\(", "the + prefix on a literal"),
    (
        r"\[[^\[\]]*(?:\b(?!(?:NOT|AND|OR)\b)\w+\(|<<|>>|\^|~|[^&]&[^&]|[^|]\|[^|])",
        "a built-in function or bit operator",
    ),
)
_NOT_FROM_PRACMLN = ((r"\bcount\s*\(\s*!?\w+\(", "a count constraint"),)

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("native"),
        Dialect(
            "alchemy",
            splits_weight=True,
            quotes_matter=True,
            chains_left=True,
            world="by evidence",
            soft_evidence="refused",
            unsupported=_NOT_FROM_ALCHEMY,
        ),
        Dialect("tuffy", plus_is_template=False, world="open", unsupported=_NOT_FROM_TUFFY),
        Dialect(
            "pracmln",
            tight_quantifiers=True,
            quotes_matter=True,
            world="open",
            soft_evidence="marginal",
            unsupported=_NOT_FROM_PRACMLN,
        ),
    )
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise MlnError(f"the dialect {name} is not one of {', '.join(DIALECTS)}{did_you_mean(name, DIALECTS)}")
    return DIALECTS[name]
