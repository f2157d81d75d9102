"""The parse of a sentence: its tokens, arcs and frames, and each mention's path from the target."""

from collections import defaultdict

from nlp.evidence.document import Sentence, Tables
from nlp.words import FUNCTION_WORDS

_LONGEST_PATH = 4
_SUBJECTS = {
    "TARGET": "target",
    **dict.fromkeys(("KIN", "FARKIN"), "kin"),
    **dict.fromkeys(("PERSON", "GIVEN", "he", "she", "i", "you", "they", "we"), "other"),
}
_UNINFORMATIVE = frozenset({"det", "punct", "cc", "aux", "auxpass", "case", "prep", "pobj", "mark"})


def observe_syntax(sentence: Sentence, tables: Tables) -> None:
    parse, base = sentence.parse, sentence.first_token
    arcs = [arc for arc in parse.arcs if arc[1] not in _UNINFORMATIVE]
    tables["Arc"].extend((base + head, relation, base + dependent) for head, relation, dependent in arcs)
    tables["Role"].extend((base + verb, role, base + argument) for verb, role, argument in parse.frames)
    tables["Verb"].extend((base + index, verb) for index, verb in parse.predicates)
    tables["Sense"].extend((base + index, word) for index, word in parse.synonyms)
    tables["SenseClass"].extend((base + index, name) for index, name in parse.classes)
    for index in {token for head, _, dependent in arcs for token in (head, dependent)}:
        if sentence.lowered[index] not in FUNCTION_WORDS or parse.tags[index][0] == "V":
            tables["Lemma"].append((base + index, "born" if sentence.lowered[index] == "born" else parse.lemmas[index]))
            tables["Listed"].extend((base + index, name) for name in sentence.lists[index])

    # Phrases are the graph's nodes, so a name of several words is one.
    node = sentence.phrase_at
    steps: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    governors: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for head, relation, dependent in arcs:
        if node[head] != node[dependent]:
            steps[node[head]].append((">" + relation, node[dependent]))
            steps[node[dependent]].append(("<" + relation, node[head]))
            governors[node[dependent]].add((relation, _label(sentence, node[head])))
    subjects = {head: dependent for head, relation, dependent in reversed(arcs) if relation.startswith("nsubj")}
    paths = _paths_from_target(sentence, steps)
    for mention in sentence.mentions.values():
        head = mention.head
        tables["Head"].append((mention.id, base + head))
        if mention.who == "target":
            continue
        tables["Governor"].extend((mention.id, *governor) for governor in governors[node[head]])
        path = paths.get(node[head], ())
        tables["Subject"].append((mention.id, _subject_over(sentence, head, subjects)))
        tables["Path"].append((mention.id, " ".join(path[:-1]) or "none"))


def _subject_over(sentence: Sentence, index: int, subjects: dict[int, int]) -> str:
    """Who or what the clause that holds this token is about."""
    heads, token = sentence.parse.heads, index
    while token not in subjects and heads[token] != token:
        token = heads[token]
    if token not in subjects:
        return "none"
    kind = sentence.phrases[sentence.phrase_at[subjects[token]]].kind
    if subjects[token] == index:
        return "itself"
    if kind in _SUBJECTS:
        return _SUBJECTS[kind]
    owners = (owner for head, relation, owner in sentence.parse.arcs if head == subjects[token] and relation == "poss")
    return (
        "theirs" if any(sentence.phrases[sentence.phrase_at[owner]].kind == "TARGET" for owner in owners) else "thing"
    )


def _label(sentence: Sentence, node: int) -> str:
    first, _, kind = sentence.phrases[node]
    return kind if kind.isupper() or kind == "born" else sentence.parse.lemmas[first]


def _paths_from_target(
    sentence: Sentence, steps: defaultdict[int, list[tuple[str, int]]]
) -> dict[int, tuple[str, ...]]:
    """The shortest way to each node, as step, node, step, node. Coordination is no step: conjuncts share a role."""
    paths: dict[int, tuple[str, ...]] = {
        sentence.phrase_at[person.first]: () for person in sentence.people if person.who == "target"
    }
    frontier = list(paths)
    for _ in range(_LONGEST_PATH):
        reached = []
        for origin in frontier:
            for step, node in sorted(steps[origin], key=lambda move: move[0].endswith("conj")):
                if node not in paths:
                    shared = step.endswith("conj") and paths[origin]
                    way = paths[origin][:-1] if shared else (*paths[origin], step)
                    paths[node] = (*way, _label(sentence, node))
                    reached.append(node)
        frontier = reached
    return paths
