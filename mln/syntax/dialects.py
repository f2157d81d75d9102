"""Where the languages of other engines differ from the native one."""

from dataclasses import dataclass

from mln.errors import MlnError, did_you_mean


@dataclass(frozen=True)
class Dialect:
    name: str
    splits_weight: bool = False  # over the clauses of a formula
    tight_quantifiers: bool = False  # bind the next formula only
    quotes_matter: bool = False  # K and "K" are two constants
    plus_is_template: bool = True
    world: str = "closed"  # of a predicate that is not queried: closed, open, or closed if it has evidence
    soft_evidence: str = "prior"  # prior, marginal or refused

    @property
    def native(self) -> bool:
        return self.name == "native"


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("native"),
        Dialect("alchemy", splits_weight=True, quotes_matter=True, world="by evidence", soft_evidence="refused"),
        Dialect("tuffy", plus_is_template=False, world="open"),
        Dialect("pracmln", tight_quantifiers=True, quotes_matter=True, world="open", soft_evidence="marginal"),
    )
}


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise MlnError(f"the dialect {name} is not one of {', '.join(DIALECTS)}{did_you_mean(name, DIALECTS)}")
    return DIALECTS[name]
