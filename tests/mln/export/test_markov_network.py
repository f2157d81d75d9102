import pytest

from mln.export import to_pgmpy
from mln.inference import marginals, most_probable
from mln.network import Network
from tests.mln.networks import solvable_networks

inference = pytest.importorskip("pgmpy.inference")


def test_exact_methods_agree_with_pgmpy():
    names = list("abcdefgh")
    for network, weights in solvable_networks(15):
        model = to_pgmpy(network, weights, names)
        assert model.check_model()
        joint = inference.VariableElimination(model).query(names, show_progress=False).normalize(inplace=False)
        expected = [joint.marginalize(set(names) - {name}, inplace=False).values[1] for name in names]
        for method in ("enumerate", "eliminate"):
            assert marginals(network, weights, method).probabilities == pytest.approx(expected, abs=1e-9)
        for method in ("enumerate", "eliminate", "ilp"):
            world = most_probable(network, weights, method).world
            chance = joint.values[tuple(int(world[names.index(name)]) for name in joint.variables)]
            assert chance == pytest.approx(joint.values.max(), abs=1e-9)


def test_a_factor_too_wide_for_a_table_is_refused():
    with pytest.raises(ValueError, match="30 atoms"):
        to_pgmpy(Network.from_factors(30, [(0, [list(range(0, 60, 2))])]), [1.0])
