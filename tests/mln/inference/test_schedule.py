import numpy as np
import pytest

from mln.inference import Interrupted, marginals, most_probable
from mln.network import Network
from tests.mln.networks import dense_network

ENDLESS = [(marginals, {"samples": 10**12}), (most_probable, {"effort": 1e10})]


def constrained():
    network, weights = dense_network(0)
    factors = [(network.factor_slot[f], network.clauses_of(f)) for f in range(network.factor_count)]
    return Network.from_factors(40, factors, [([0, 1, 2], True)]), weights


def assert_valid(result):
    values = result.world if hasattr(result, "world") else result.probabilities
    assert result.interrupted
    assert "stopped early" in result.summary()
    assert values[:3].sum() == pytest.approx(1)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("limit", [0, 0.15])
@pytest.mark.parametrize(("question", "options"), [*ENDLESS, (most_probable, {"method": "ilp", "effort": 1e10})])
def test_a_time_limit_gives_the_answer_so_far(question, options, limit):
    assert_valid(question(*constrained(), time_limit=limit, **options))


@pytest.mark.parametrize(("question", "options"), ENDLESS)
def test_ctrl_c_carries_the_answer_so_far(question, options):
    presses = [KeyboardInterrupt]

    def progress(fraction, note):
        assert 0 <= fraction <= 1
        if note in ("sampling", "searching") and presses:
            raise presses.pop()

    with pytest.raises(Interrupted) as caught:
        question(*constrained(), progress=progress, **options)
    assert_valid(caught.value.result)
