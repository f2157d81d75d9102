"""The people step from end to end: group each name's pages, then make a profile of each group."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from nlp.names import fold
from personfacts.cache import Cache, digest
from personfacts.errors import UserError
from personfacts.gazetteers import load_gazetteers
from personfacts.inputs.corrections import PairCorrection
from personfacts.locations import cache_folder
from personfacts.model import Fact, Merge, Profile, Reason
from personfacts.people.batch import Batch, by_name, page_order
from personfacts.people.by_rules import Grouping, group_by_rules
from personfacts.people.comparison import QUERY, Comparer, rules_about
from personfacts.people.implied import add_implied
from personfacts.people.options import METHODS, People, PeopleOptions
from personfacts.people.outside import Outside
from personfacts.people.partition import Partition
from personfacts.people.similarity import plain
from personfacts.people.sketch import FULL_NAME, Sketch, name_words
from personfacts.people.values import Attributes, associates_of, merged_values
from personfacts.people.views import Floats, read_views, term_view
from personfacts.rulebook import Step

_PASSAGE_WORDS = 70
# Another value with a person's name for a label is no link to them.
_THINGS = ("affiliation", "award", "birthplace", "degree", "major", "occupation", "school")


@dataclass
class _Person:
    """A merge's `person` is filled in once they have an id."""

    nodes: Sequence[Sketch]
    merges: Sequence[Merge]
    link: str = ""
    attributes: Attributes = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.nodes[0].page.name


def run_step(sketches: Sequence[Sketch], step: Step, options: PeopleOptions) -> list[People]:
    if options.method not in METHODS:
        raise UserError(f"There is no method {options.method!r}. The methods are {', '.join(METHODS)}.")
    pages = by_name(sketches)
    outside = Outside(step, options.kb, pages.keys())
    corrections = _respelled(options.pairs, pages)
    can_compare = options.method == "graph" or bool(rules_about(step, QUERY))
    open_names = {name for name, own in pages.items() if can_compare and _is_open(own)}
    people: list[_Person] = []
    if settled := [replace(sketch, entries=()) for sketch in sketches if sketch.page.name not in open_names]:
        batch = Batch.of(settled)
        partition = Partition(batch, corrections)
        people += _people_of(batch, Grouping(partition.members(), partition.joins, {}))
    if open_names:
        batch = Batch.of(sketch for sketch in sketches if sketch.page.name in open_names)
        people += _people_of(batch, group(comparer_of(batch, step, options, outside), options.method, corrections))
    found = _profiled(people, step, options, outside)
    return [found[name] for name in pages]


def profiles_of(batch: Batch, clusters: Sequence[Sequence[int]], step: Step) -> dict[str, People]:
    """For clusters of nodes that were found elsewhere, from the pages alone."""
    people = list(_people_of(batch, Grouping(clusters, [], {})))
    return _profiled(people, step, PeopleOptions(), Outside(step, None, ()))


def comparer_of(batch: Batch, step: Step, options: PeopleOptions, outside: Outside) -> Comparer:
    lists = load_gazetteers(options.gazetteers).lexicon.lists
    views = read_views(batch, {fold(name) for kind in ("male-name", "female-name") for name in lists.get(kind, ())})
    entities = [outside.entity_of(node.page.name, node.facts) for node in batch.nodes]
    views["outside"] = term_view(batch, map(outside.terms_of, batch.nodes, entities))
    linked = {node: entity.iri for node, entity in enumerate(entities) if entity}
    return Comparer(batch, views, step, linked, embeddings_of(batch) if options.method == "embeddings" else None)


def embeddings_of(batch: Batch, cache: Path | None = None) -> Floats:
    """Of the words that surround the first few mentions, without the name itself."""
    from nlp.embeddings import DEFAULT_EMBEDDER, embed

    passages = []
    for node in batch.nodes:
        own, pieces = name_words(node.page.name), [piece.split() for piece in node.excerpt.split(FULL_NAME)[:5]]
        share = _PASSAGE_WORDS // max(len(pieces) - 1, 1)
        around = [(before[-share // 3 :], after[: 2 * share // 3]) for before, after in pairwise(pieces)]
        words = [word for pair in around for side in pair for word in side] or pieces[0][:_PASSAGE_WORDS]
        passages.append(" ".join(word for word in words if fold(word).strip(".,") not in own))
    stored, key = Cache(cache, "embeddings"), digest(DEFAULT_EMBEDDER, *passages)
    if (vectors := stored.get(key)) is None:
        stored.put(key, vectors := embed(passages, cache_folder()))
    return vectors.astype(np.float64)


def group(comparer: Comparer, method: str, corrections: Sequence[PairCorrection] = ()) -> Grouping:
    if method != "graph":
        return group_by_rules(comparer, corrections)
    from personfacts.people.graph import group_by_graph

    return group_by_graph(comparer, corrections)


def _is_open(pages: Sequence[Sketch]) -> bool:
    """Whether the input leaves anything to decide."""
    return any(sketch.page.person is None and (len(pages) > 1 or sketch.is_list) for sketch in pages)


def _respelled(pairs: Sequence[PairCorrection], names: Mapping[str, object]) -> list[PairCorrection]:
    spelled = {_folded(name): name for name in names} if pairs else {}
    return [pair._replace(name=spelled.get(_folded(pair.name), pair.name)) for pair in pairs]


def _folded(name: str) -> str:
    return plain(unicodedata.normalize("NFKC", name))


def _people_of(batch: Batch, grouping: Grouping) -> Iterator[_Person]:
    person_of = {node: number for number, nodes in enumerate(grouping.people) for node in nodes}
    merges, joined = defaultdict(list), set()
    for join in grouping.joins:
        page, other = batch.nodes[join.node].page, batch.nodes[join.other].page
        # Two entries of one list may join one person, who has that page only once.
        if batch.parent[join.node] != join.node:
            if (person_of[join.node], page.id) in joined:
                continue
            joined.add((person_of[join.node], page.id))
        probability, reasons = grouping.reasons.get(join) or (1.0, (Reason(str(join.cause), 0.0),))
        merges[person_of[join.node]].append(Merge(page.name, "", page.id, other.id, probability, reasons))
    for number, nodes in enumerate(grouping.people):
        yield _Person([batch.nodes[node] for node in nodes], merges[number])


def _profiled(people: Sequence[_Person], step: Step, options: PeopleOptions, outside: Outside) -> dict[str, People]:
    single = {str(attribute) for (attribute,) in step.program.facts.get("HasOne", ())}
    for person in people:
        entity = outside.entity_of(person.name, (fact for node in person.nodes for fact in node.facts))
        person.link = entity.iri if entity else ""
        person.attributes = merged_values(person.nodes, entity.claims if entity else (), outside.senses, single)
    lists = [person.attributes[kind] for person in people for kind in _THINGS if kind in person.attributes]
    things = outside.things_named({value.value for values in lists for value in values if "//" not in value.link})
    for values in lists if things else ():
        values[:] = [v if "//" in v.link else replace(v, link=things.get(v.value, v.link)) for v in values]
    lexicon = load_gazetteers(options.gazetteers).lexicon
    add_implied([(person.name, person.attributes) for person in people], step, outside.senses, lexicon)
    bearers = defaultdict(list)
    for person in people:
        bearers[person.name].append(person)
    return {name: _records(name, own) for name, own in bearers.items()}


def _records(name: str, people: Sequence[_Person]) -> People:
    profiles, facts, merges = [], list[Fact](), list[Merge]()
    taken: Counter[str] = Counter()
    paged = [(tuple(sorted({node.page.id for node in person.nodes}, key=page_order)), person) for person in people]
    for pages, person in sorted(paged, key=lambda item: (-len(item[0]), page_order(item[0][0]))):
        given = next((node.page.person for node in person.nodes if node.page.person is not None), None)
        label = min(digest(name, node.excerpt) for node in person.nodes)[:8] if given is None else given
        taken[label] += 1
        label += f"-{taken[label]}" if taken[label] > 1 else ""
        # What is implied rests on the profile as a whole.
        attributes = {
            attribute: tuple(replace(value, pages=pages) if value.kind == "inferred" else value for value in values)
            for attribute, values in sorted(person.attributes.items())
        }
        profiles.append(Profile(name, label, pages, attributes, person.link, associates_of(person.nodes)))
        merges += (replace(merge, person=label) for merge in person.merges)
        facts += (
            Fact(name, pages[0], attribute, value.value, value.value, value.probability, "outside", None, None, ())
            for attribute, values in attributes.items()
            for value in values
            if value.kind == "outside"
        )
    return People(name, profiles, facts, merges)
