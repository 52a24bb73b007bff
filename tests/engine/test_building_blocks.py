"""The small things that kernels are built on."""

import numba
import numpy as np
import pytest

from annsim.engine.jit.compiler import type_of
from annsim.engine.learning.run import PROGRESS
from annsim.engine.maths.exp_log import log
from annsim.engine.maths.random_numbers import fill_uniform, uniform
from annsim.engine.passes.plan import Samples, aligned_zeros
from annsim.value import read_only


def test_the_logarithm_is_accurate_to_the_last_few_bits():
    random = np.random.default_rng(0)
    numbers = [*random.random(500), *10 ** random.uniform(-300, 300, 500), 1 - 2**-53, 1.0]
    assert [log(x) for x in numbers] == pytest.approx(np.log(numbers), rel=1e-15, abs=0)
    assert log(0.0) < -700


def test_random_numbers_are_the_same_singly_and_many_at_once():
    singly, at_once = np.zeros(2, PROGRESS)
    many = np.zeros(77)
    fill_uniform(many, at_once)
    assert many.tolist() == [uniform(singly) for _ in many]
    assert singly["random"] == at_once["random"]


@pytest.mark.parametrize("shape", [(1,), (1001,), (3, 5), (200, 200)])
def test_aligned_zeros_start_on_a_cache_line(shape):
    zeros = aligned_zeros(*shape)
    assert zeros.shape == shape and not zeros.any() and zeros.ctypes.data % 64 == 0


def test_a_remembered_type_is_never_given_to_arrays_of_another():
    usual = np.zeros((4, 4))
    others = [usual[0], usual.T, usual[::2], usual[:1], usual.astype(int), read_only(usual.copy())]
    for other in [usual, *others, 1, 1.0]:
        for arrays in (Samples(usual, other), (usual, other)):
            assert type_of(arrays) == numba.typeof(arrays)
