"""The WePS measures of people as tables: clusters, the two methods side by side, and attributes per person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple

from personfacts.evaluation.context import Evaluation
from personfacts.evaluation.feedback import feedback_table
from personfacts.evaluation.namesakes import NamesakeValidation, Nodes, score_answers
from personfacts.evaluation.sections import Cell, Section
from personfacts.model import Page
from personfacts.outputs.weps import counts_in_weps, read_people_answers
from personfacts.people.comparison import QUERY, rules_about, rules_reading
from personfacts.people.graph import LOCAL, OUTSIDE, SOCIAL, group_by_graph
from personfacts.people.step import profiles_of
from personfacts.rulebook import load_rulebook
from personfacts.scoring.bootstrap import mean_interval
from personfacts.scoring.clusters import ClusterScores, average, baselines
from personfacts.scoring.people import PersonAnswer, best_values, score_people
from personfacts.training.people import Clusters, given_clusters

Scores = Mapping[str, ClusterScores]
_MEASURES = ("precision", "recall", "F0.5", "F0.2", "purity", "inverse purity", "purity F0.5", "purity F0.2")
_DIGITS = 3
# What the rules of each kind of evidence read, in the order in which the ablation adds them.
_EVIDENCE = {
    "social links": (*SOCIAL, "places"),
    "+ local attributes": (*LOCAL, "value-words", "Agrees", "PageGives", "BirthYear", "NameAdds"),
    "+ outside attributes": (*OUTSIDE, "LinkedTo"),
    "+ words and addresses": ("page", "near", "close", "rare", "phrases", "site", "Unlike"),
}
_GRAPHS = (SOCIAL, (*SOCIAL, *LOCAL), (*SOCIAL, *LOCAL, *OUTSIDE))


def people_tables(evaluation: Evaluation) -> Iterator[Section]:
    corpus = evaluation.corpus
    gold = corpus.clusters() if corpus else given_clusters(item for item in evaluation.items if isinstance(item, Page))
    if gold and evaluation.answers:
        if answers := read_people_answers(evaluation.answers, gold):
            clusters = {name: [person.pages for person in people] for name, people in answers.items()}
            scores = score_answers(evaluation, gold, clusters)
            yield from _cluster_tables(evaluation, gold, scores, "another system's answers", {})
            yield from _per_person(evaluation, gold, answers)
    elif gold and rules_about(load_rulebook(evaluation.settings.rules).steps["people"], QUERY):
        yield from _own_tables(NamesakeValidation(evaluation, gold))


def _own_tables(validation: NamesakeValidation) -> Iterator[Section]:
    evaluation, gold = validation.evaluation, validation.gold
    if not validation.pages:
        return
    people = validation.by_rules()
    ways = [
        f"{len(validation.folded)} names cross-validated in {len(validation.folds)} folds of {len(validation.pool)}"
        * bool(validation.folded),
        f"{len(validation.unseen)} names that the stored weights never saw" * bool(validation.unseen),
    ]
    parts = {
        "cross-validated names": validation.folded,
        "unseen names": validation.unseen,
        "names with attribute gold": sorted(gold.keys() & {name for name, _ in evaluation.gold}),
    }
    yield from _cluster_tables(evaluation, gold, validation.scores(people), " and ".join(filter(None, ways)), parts)
    if _scores_people(evaluation):
        found = profiles_of(validation.training.batch, people, validation.step)
        facts = list(filter(counts_in_weps, validation.facts))
        answers = {name: [best_values(p, facts) for p in found[name].profiles] for name in gold.keys() & found.keys()}
        yield from _per_person(evaluation, gold, answers)
    if evaluation.ablation:
        yield _ablation(validation, people)
        if evaluation.gold and len(evaluation.held_out.groups) > 1:
            yield feedback_table(evaluation, validation.training.pages_of(people))


def _cluster_tables(
    evaluation: Evaluation, gold: Clusters, scores: Scores, way: str, parts: Mapping[str, Sequence[str]]
) -> Iterator[Section]:
    rows = [_row("all names", scores)]
    rows += (_row(part, {n: scores[n] for n in names}) for part, names in parts.items() if 0 < len(names) < len(gold))
    standard = {name: baselines(truth.pages) for name, truth in gold.items()}
    for baseline in baselines(()):
        answers = {name: own[baseline] for name, own in standard.items()}
        rows.append(_row(f"baseline: {baseline}", score_answers(evaluation, gold, answers)))
    splits = evaluation.corpus.splits.values() if evaluation.corpus else ()
    on_snippets = " Pages are missing, so search snippets stand in." * any(split.snippets_only for split in splits)
    method = (
        f"Extended B-cubed and purity, averaged over names as WePS does: {way}. "
        f"95% interval of F0.5 by bootstrap over names.{on_snippets}"
    )
    yield Section("clusters", "Namesakes", method, ("scope", "names", *_MEASURES, "F low", "F high"), rows, _DIGITS)
    by_name: list[list[Cell]] = [
        [name, len(gold[name].pages), len(gold[name].people), *astuple(own)] for name, own in scores.items()
    ]
    columns = ("name", "pages", "people", *_MEASURES)
    yield Section("clusters_by_name", "Namesakes by name", "", columns, by_name, _DIGITS, printed=False)


def _row(label: str, scores: Scores) -> list[Cell]:
    spread = mean_interval({name: own.f for name, own in scores.items()})
    return [label, len(scores), *astuple(average(scores.values())), spread.low, spread.high]


def _scores_people(evaluation: Evaluation) -> bool:
    return bool(evaluation.corpus and evaluation.corpus.answers == "weps3" and evaluation.gold)


def _per_person(
    evaluation: Evaluation, gold: Clusters, answers: Mapping[str, Sequence[PersonAnswer]]
) -> Iterator[Section]:
    if not (evaluation.corpus and _scores_people(evaluation)):
        return
    scores = score_people(evaluation.gold, gold, answers, evaluation.corpus.spell)
    rows: list[list[Cell]] = [
        [label, counts.expected, 100 * counts.precision, 100 * counts.recall, 100 * counts.f]
        for label, counts in {"all attributes": scores.overall, **scores.by_attribute}.items()
    ]
    method = (
        "One value for each attribute of each person, as WePS-3 asks. It has no public test gold, so these are the "
        "WePS-2 training names with their labels regrouped per person, and not comparable with WePS-3's results."
    )
    columns = ("attribute", "values", "precision", "recall", "F")
    yield Section("person_attributes", "Attributes per person", method, columns, rows)


def _ablation(validation: NamesakeValidation, people: Nodes) -> Section:
    def measures(nodes: Nodes | None) -> Sequence[Cell]:
        return (None,) * 3 if nodes is None else astuple(average(validation.scores(nodes).values()))[:3]

    comparer, kinds = validation.training.comparer, list(_EVIDENCE.values())
    rows = []
    for number, label in enumerate(_EVIDENCE):
        later = rules_reading(validation.step, [term for terms in kinds[number + 1 :] for term in terms])
        graph = group_by_graph(comparer, (), _GRAPHS[number]).people if number < len(_GRAPHS) else None
        rows.append([label, *measures(validation.by_rules(later) if later else people), *measures(graph)])
    embedded = validation.by_rules(embeddings=True)
    rows.append(["+ page embeddings", *measures(embedded), *measures(None)])
    before, after = validation.scores(people), validation.scores(embedded)
    gain = mean_interval({name: after[name].f - before[name].f for name in before})
    outside = "WordNet and the knowledge base" if validation.evaluation.settings.kb else "WordNet alone"
    method = (
        "B-cubed of the SamePerson rules, fitted again for each row, beside the paper's graph, random walk and "
        f'BIC-Means. The default is the rules with "+ words and addresses". Outside attributes come from {outside}. '
        f"Embeddings add {gain.estimate:z.3f} to F0.5 (paired 95% interval {gain.low:z.3f} to {gain.high:z.3f})."
    )
    columns = ("evidence", *(f"{way} {measure}" for way in ("rules", "graph") for measure in _MEASURES[:3]))
    return Section("clusters_ablation", "Namesakes: evidence and methods", method, columns, rows, _DIGITS)
