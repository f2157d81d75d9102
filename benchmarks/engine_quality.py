"""Judge the answers that `mln` and a peer wrote, by the same code on the same ground network."""

import re
from pathlib import Path

import numpy as np
from engine_tasks import L2, Task

import mln
from mln.evidence import read_evidence
from mln.inference import marginals
from mln.learning import pseudo_log_likelihood

REFERENCE_SAMPLES = 10_000
REFERENCE_SEED = 12345

# Tuffy writes a probability before the atom, and the others write it, or a truth value, after.
_ANSWER = re.compile(r"^(?:([\d.]+)\t)?(\w+\(.*\))(?: (\S+))?\s*$", re.MULTILINE)


def compare(task: Task, data: Path, ours: Path, theirs: Path, work: Path) -> tuple[str, str, str]:
    """The measure's name, and its value for our answer and for the peer's."""
    if task.learns:
        own, peer = (f"{_penalised_loss(task, data, path):.6g}" for path in (ours, theirs))
        return "loss", own, peer
    grounding = _ground(task, task.program(data), data)
    network, weights = grounding.network, grounding.weights()
    own_values, peer_values = (_read_answer(path, grounding.atom_names()) for path in (ours, theirs))
    if task.kind == "map":
        own, peer = (f"{network.cost(weights, values > 0.5):,.2f}" for values in (own_values, peer_values))
        return "cost", own, peer
    kept = work / f"{task.stem}-reference.npy"
    if not kept.exists():
        np.save(kept, marginals(network, weights, seed=REFERENCE_SEED, samples=REFERENCE_SAMPLES).probabilities)
    # Tuffy leaves out atoms that it never considered. They are not held against it.
    reported = ~np.isnan(peer_values)
    own, peer = (f"{np.abs(values - np.load(kept))[reported].mean():.4f}" for values in (own_values, peer_values))
    return "distance", own, peer


def _ground(task: Task, program_file: Path, data: Path) -> "mln.Grounding":
    program = mln.load(program_file, dialect=task.peer)
    query = task.query.split(",") if task.query else list(program.predicates)
    with mln.Database(program, read_evidence(program, [task.evidence(data)])) as database:
        return database.ground(query, training=task.learns)


def _read_answer(path: Path, names: list[str]) -> np.ndarray:
    """A value for each atom, NaN for those that the file lacks."""

    def plain(atom: str) -> str:
        return re.sub(r'[" ]', "", atom)

    found = {plain(atom): float(before or after or 1) for before, atom, after in _ANSWER.findall(path.read_text())}
    return np.array([found.get(plain(name), np.nan) for name in names])


def _penalised_loss(task: Task, data: Path, learned: Path) -> float:
    """Negative pseudo-log-likelihood plus the prior. For `pl` each predicate has the same say, as in Alchemy."""
    grounding = _ground(task, learned, data)
    counts = [atoms.count for atoms in grounding.atom_sets.values()]
    shares = np.repeat(1 / np.maximum(counts, 1), counts) if task.kind == "pl" else None
    fit = pseudo_log_likelihood(grounding.network, grounding.labels, grounding.weights(), shares)
    return L2[task.kind] / 2 * sum(rule.weight**2 for rule in grounding.program.rules) - fit
