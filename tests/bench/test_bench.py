"""What a bench accepts, and the sentence for each thing that it does not."""

import pytest

from annsim.bench.bench import Bench
from annsim.errors import InputError

TRIAL = {"steps": 20, "reference": [1, 0], "limits": [-2, 2]}
LAG = TRIAL | {"numerator": [1], "denominator": [5, 1]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"numerator": [1, 0]}, "not strictly proper"),
        ({"numerator": [1, 0, 0], "denominator": [0, 0, 5, 1]}, "not strictly proper"),
        ({"numerator": [0]}, "not 0"),
        ({"denominator": None}, "both a numerator and a denominator"),
        ({"denominator": [1] * 12}, "order 11"),
        ({"denominator": "5s + 1"}, "denominator must be a list of coefficients"),
        ({"equation": "y(k) = u(k-1)"}, "Give one plant"),
        ({"dead_time": 502, "steps": 2000}, "over 500 samples"),
        ({"dead_time": 19}, "needs more steps"),
        ({"limits": [2, -2]}, "lower limit of u must come first"),
        ({"limits": [1, 1]}, "lower limit of u must come first"),
        ({"limits": 5}, "limits must be two numbers"),
        ({"limits": [10, 20]}, "start input, 0, must be within"),
        ({"limits": [0, 1e200]}, "too large"),
        ({"steps": 19}, "at least 20"),
        ({"steps": 100_001}, "at most 100000"),
        ({"reference": []}, "at least one level"),
        ({"reference": [[0, 1], [10, 2]]}, "reference must be a list of levels"),
        ({"reference": "1/(t - 3)"}, "no finite value at t = 3"),
        ({"reference": "sin(k)"}, "use numbers, t"),
        ({"load": [10, 0.5]}, r"load must be a list of \[step, value\]"),
        ({"gain": [[20, 2]]}, "step 20 is outside the trial"),
        ({"start_gains": [1, -1, None]}, "share one sign"),
        ({"start_gains": [0, 0, 0]}, "kp and ki"),
        ({"start_gains": [0, 1, 1]}, "kd needs a kp"),
    ],
)
def test_a_bad_field_gets_a_sentence_that_names_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        Bench.checked(**LAG | changes)


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        ("y(k) = 0.5*y(k-1)", "has no u"),
        ("y(k) = 0.5*y(k-1) + u(k)", "within its own step"),
        ("y(k) = u(k-1) + x", "not a formula"),
        ("y(k) = log(y(k-1)) + u(k-1)", "no finite value at the start"),
    ],
)
def test_a_bad_equation_gets_a_sentence_that_names_the_cause(equation, cause):
    with pytest.raises(InputError, match=cause):
        Bench.checked(**TRIAL, equation=equation)


def test_an_equation_may_be_unstable_and_is_checked_at_its_own_start():
    assert Bench(**TRIAL, equation="y(k+1) = 2*y(k) – u(k–2)").delay == 3
    assert Bench(**TRIAL, equation="y(k) = log(y(k-1)) + u(k-1)", start_output=1).delay == 1


def test_levels_share_the_trial_and_a_change_holds_from_its_step_on():
    bench = Bench(**LAG | {"reference": [4, 5, 6], "gain": [[15, 3], [2, 9], [2, 0.5]]})
    assert bench.references.tolist() == [4] * 7 + [5] * 7 + [6] * 6
    assert bench.plant_gains.tolist() == [1] * 2 + [0.5] * 13 + [3] * 5
    assert bench.but(reference="2*t", sample_time=0.25).references[3] == 1.5
    assert bench.but(numerator=2, reference=7) == bench.but(numerator=[2], reference=[7])


def test_the_output_s_scale_covers_the_reference_and_the_start():
    assert Bench(**LAG, start_output=-3).output_scale == (-1, 2)
    held = Bench(**LAG | {"reference": 20}, start_output=20)
    gain = held.numerator[-1] / held.denominator[-1]
    assert held.but(load=[(5, -0.7)]).output_scale == (20, 0.7 * gain)
    assert held.but(denominator=(1, 0)).output_scale == (20, 20)  # an integrator never settles
    assert Bench(**LAG | {"reference": 0}).output_scale == (0, 0.05 * 4)  # the usual load
    assert Bench(**LAG | {"reference": 0, "denominator": [1, 0]}).output_scale == (0, 1)
