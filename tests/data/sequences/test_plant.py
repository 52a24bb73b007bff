import numpy as np
import pytest
from scipy.signal import lfilter

from annsim.data.examples.generators import Plant
from annsim.errors import InputError


def series(**settings):
    table = Plant.checked(**settings).generate().table
    return table, *(column.values for column in table.columns)


@pytest.mark.parametrize(
    "equation",
    [
        "y(k+1) = 1.2*y(k) - 0.5*y(k-1) + 0.3*u(k-1)",
        "Y[k] ＝ 1.2×y[k − 1] − 0.5·y[k-2] + .3*U[k-2]",
        "y(k+1) = 1.2*y - 0.5*y(k-1) + 0.3*u(k-1)",
    ],
)
def test_a_linear_plant_is_its_filter_and_brings_its_own_lags(equation):
    table, u, y = series(equation=equation, signal="binary", amplitude=2, hold=3)
    assert y == pytest.approx(lfilter([0, 0, 0.3], [1, -1.2, 0.5], u))
    assert table.taps == [("u", 2), ("y", 1), ("y", 2)]
    assert set(u) == {-2, 2}
    assert (np.flatnonzero(np.diff(u)) % 3 == 2).all()


def test_a_plant_needs_no_input():
    _table, y = series(equation="y(k+1) = 3.7*y*(1 - y)", start=0.2)
    assert y[1:] == pytest.approx(3.7 * y[:-1] * (1 - y[:-1]))
    assert y.std() > 0.1


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        ("y(k+1) = 1.5*y(k) + u(k)", "unstable"),
        ("y(k+1) = 1.03*y(k) + u(k)", "unstable"),
        ("y(k+1) = exp(y(k)) + u(k)", "unstable"),
        ("y(k+1) = sqrt(u(k))", "no finite value"),
        ("y(k+1) = u(k)/y(k)", "no finite value"),
        ("0.5*y(k) + u(k)", "Begin the equation"),
        ("y(k) = y(k) + 1", "not known yet"),
        ("y(k) = u(k+1)", "not known yet"),
        ("y(k) = 3", "needs an input"),
        ("y(k+1) = 1/2y(k)", "not a formula"),
        ("y(k+1) = y(k) + x(k)", "not a formula"),
        ("y(k+1) = y(k", "brackets"),
        ("y(k+1) = y(k) + open('f')", "not a formula"),
        ("y(k+1) = y(k).real", "not a formula"),
    ],
)
def test_a_bad_plant_gets_a_sentence(equation, cause):
    with pytest.raises(InputError, match=cause):
        series(equation=equation)


def test_a_product_needs_no_sign_as_in_a_textbook():
    bare = series(equation="y(k) = 0.6y(k-1) - 1e-1 y(k-2)u(k) + 2sin(2πu(k-1))")[2]
    full = series(equation="y(k) = 0.6*y(k-1) - 0.1*y(k-2)*u(k) + 2*sin(2*pi*u(k-1))")[2]
    assert bare.tolist() == full.tolist()
