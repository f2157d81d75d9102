"""Semantic roles against PropBank on the English Web Treebank, beside a plain-dependency baseline.

    python benchmarks/roles.py --data PATH/TO/linguistics [--split test] [--model en_core_web_sm]

The gold predicates and tokens are given; tags and parses are the model's own. An argument is found when its head lies
in the gold span. Scored are the numbered arguments and LOC, TMP, NEG and MOD. For labels, SemLink turns the numbers
into VerbNet's roles; a numbered argument that it does not map is left out of the labelled score.
"""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import harness
from spacy.language import Language
from spacy.tokens import Doc, Token

from nlp.dependencies import is_verb
from nlp.models import DEFAULT_PARSER, load_parser
from nlp.roles import Role, find_roles
from personfacts.locations import cache_folder

ADJUNCTS = {f"ARGM-{name}": f"AM-{name}" for name in ("LOC", "TMP", "NEG", "MOD")}
BASELINE_SENTENCES = 3000
UNMAPPED = "?"


@dataclass
class Argument:
    tokens: set[int]
    roles: set[str]  # empty where SemLink has no name for it


Frames = dict[int, list[Argument]]
Corpus = list[tuple[Doc, Frames]]


def read(data: Path, split: str, parser: Language, limit: int | None = None) -> Corpus:
    semlink = json.loads((data / "semlink" / "pb-vn2.json").read_text("utf-8"))
    rows = [json.loads(line) for line in (data / "propbank_ewt" / f"{split}.jsonl").read_text("utf-8").splitlines()]
    rows = rows[:: max(1, len(rows) // limit)] if limit else rows
    docs = parser.pipe((Doc(parser.vocab, row["tokens"]) for row in rows), batch_size=32)
    return [
        (doc, {frame["index"]: arguments(frame["args"], semlink.get(frame["roleset"], {})) for frame in row["props"]})
        for doc, row in zip(docs, rows, strict=True)
    ]


def arguments(spans: list[tuple[str, int, int]], classes: dict[str, dict[str, str]]) -> list[Argument]:
    found: list[Argument] = []
    by_label: dict[str, Argument] = {}
    for label, start, end in spans:
        if label in ADJUNCTS or (label[:3] == "ARG" and label[3:].isdigit()):
            roles = {ADJUNCTS[label]} if label in ADJUNCTS else {c[label] for c in classes.values() if label in c}
            by_label[label] = Argument(set(range(start, end)), roles)
            found.append(by_label[label])
    for label, start, end in spans:  # continuations, and relative pronouns, are the same argument
        if label[:2] in ("C-", "R-") and label[2:] in by_label:
            by_label[label[2:]].tokens.update(range(start, end))
    return found


def plain_dependencies(training: Corpus) -> Callable[[Doc], list[Role]]:
    """Give each child of a word the role that its dependency label (and function word) most often has in training."""

    def function(child: Token) -> tuple[bool, str, str]:
        return is_verb(child.head), child.dep_, child.lower_ if child.dep_ in ("prep", "aux", "advmod") else ""

    counts: dict[tuple[bool, str, str], Counter[str | None]] = defaultdict(Counter)
    for doc, frames in training:
        for predicate, gold in frames.items():
            for child in doc[predicate].children:
                argument = next((argument for argument in gold if child.i in argument.tokens), None)
                counts[function(child)].update(sorted(argument.roles)[:1] or [UNMAPPED] if argument else [None])
    roles = {
        key: next((role for role, _ in seen.most_common() if role not in (None, UNMAPPED)), UNMAPPED)
        for key, seen in counts.items()
        if seen[None] * 2 < seen.total()
    }
    return lambda doc: [Role(word.head.i, role, word.i) for word in doc if (role := roles.get(function(word)))]


def outcomes(gold: list[Argument], answers: list[Role], labelled: bool) -> Iterator[tuple[str, str]]:
    """Each (role, "right" | "wrong" | "missed"). Several heads in one span, as conjuncts are, count as one answer."""
    given: dict[int, set[str]] = defaultdict(set)
    for _, role, head in answers:
        place = next((place for place, argument in enumerate(gold) if head in argument.tokens), None)
        if place is None:
            yield role, "wrong"
        else:
            given[place].add(role)
    for place, argument in enumerate(gold):
        if not labelled:
            yield "", "right" if given[place] else "missed"
        elif argument.roles:
            right = given[place] & argument.roles
            yield min(right or argument.roles), "right" if right else "missed"
            yield from ((role, "wrong") for role in given[place] - argument.roles)


def score(corpus: Corpus, answers: list[list[Role]], labelled: bool, verbs_only: bool) -> Counter[tuple[str, str]]:
    return Counter(
        outcome
        for (doc, frames), roles in zip(corpus, answers, strict=True)
        for predicate, gold in frames.items()
        if is_verb(doc[predicate]) or not verbs_only
        for outcome in outcomes(gold, [role for role in roles if role.predicate == predicate], labelled)
    )


def measures(counts: Counter[tuple[str, str]], role: str | None = None) -> str:
    right, wrong, missed = (
        sum(count for key, count in counts.items() if key[1] == outcome and role in (None, key[0]))
        for outcome in ("right", "wrong", "missed")
    )
    shares = (right / max(1, right + wrong), right / max(1, right + missed), 2 * right / (2 * right + wrong + missed))
    return "P {:5.1f}  R {:5.1f}  F {:5.1f}".format(*(100 * share for share in shares)) + f"  of {right + missed}"


def main() -> None:
    options = harness.options(__doc__)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--model", default=DEFAULT_PARSER)
    given = options.parse_args()
    data = harness.data_folder(given.data, "linguistics", "semlink")

    parser = load_parser(given.model, cache_folder())
    baseline = plain_dependencies(read(data, "train", parser, BASELINE_SENTENCES))
    corpus = read(data, given.split, parser)
    for name, system in (("plain dependencies", baseline), ("nlp.roles", find_roles)):
        started = time.process_time()
        answers = [system(doc) for doc, _ in corpus]
        print(f"{name}: {sum(len(doc) for doc, _ in corpus) / (time.process_time() - started):,.0f} words a CPU second")
        by_role = score(corpus, answers, labelled=True, verbs_only=True)
        print(f"  {'verbs, unlabelled':28}", measures(score(corpus, answers, labelled=False, verbs_only=True)))
        print(f"  {'verbs, labelled':28}", measures(by_role))
        for role in ("agent", "theme", "patient", "attribute", *ADJUNCTS.values()):
            print(f"    {role:26}", measures(by_role, role))
        print(f"  {'all predicates, unlabelled':28}", measures(score(corpus, answers, False, verbs_only=False)))


if __name__ == "__main__":
    main()
