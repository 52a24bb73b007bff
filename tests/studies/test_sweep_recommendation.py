"""Which size a sweep recommends, given its errors and how sure their differences are."""

from types import SimpleNamespace

import pytest

from annsim.analysis.scores.held_out import Lead
from annsim.studies.sweep import _recommendation


def sweep_of(losses, sureness):
    """A finished sweep of 1, 2, 3... neurons. `sureness` is that of the best one's lead."""
    networks = [SimpleNamespace(n_weights=size) for size in range(1, len(losses) + 1)]
    return SimpleNamespace(
        variants=[
            SimpleNamespace(
                name=str(each.n_weights), project=SimpleNamespace(network=each), start_scale=1
            )
            for each in networks
        ],
        losses=lambda: dict(enumerate(losses)),
        lead=lambda best, other: Lead(1 - losses[best] / losses[other], sureness[other]),
    )


@pytest.mark.parametrize(("loss_of_two", "expected"), [(2.2, "3"), (1.4, "2")])
def test_a_size_is_not_recommended_for_having_a_large_but_uncertain_error(loss_of_two, expected):
    sweep = sweep_of([2.5, loss_of_two, 1.2, 1.0], sureness=[4.0, 1.5, 1.0, 0.0])
    assert _recommendation(sweep, prefers_small=True)[0] == expected
