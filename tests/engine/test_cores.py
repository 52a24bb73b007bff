"""Work that is cut into pieces is right, and is the same to the last bit on any count of cores."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

from annsim.engine.blas_threads import blas_threads
from annsim.engine.cores.board import BOARD, N_HELPERS
from annsim.engine.cores.count import core_count
from annsim.engine.cores.helpers import start_helpers, without_helpers
from annsim.engine.cores.pieces import in_pieces, span
from annsim.engine.jit.compiler import kernel
from annsim.engine.maths.blas import add_gram, add_large_product, solve_positive_definite
from annsim.engine.passes.error import error_and_gradient
from annsim.engine.passes.jacobian import jacobian_room, normal_equations
from annsim.engine.passes.plan import make_plan
from annsim.errors import InputError
from annsim.job_control import JobControl
from annsim.project.runs.trainer import Trainer
from annsim.studies.runner.pool import make_run
from tests.support import dataset, project_for

LARGE = {  # the rule, the layers and the rows for each way of cutting
    "rows": ("traingd", (30, 40, 3), 9000),
    "products": ("adam", (400, 256, 130, 2), 200),
    "rows of J": ("trainlm", (6, 25, 2), 2100),
    "bands of JᵀJ": ("trainbr", (20, 30, 1), 300),
}


def large_project(rule, sizes, n_rows):
    random = np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (n_rows, sizes[0]))
    targets = np.sin(inputs @ random.normal(size=(sizes[0], sizes[-1])))
    return project_for(dataset(inputs, targets), list(sizes[1:-1]), rule, epochs=6)


def trained_bits(case):
    return large_project(*LARGE[case]).train().weights.tobytes()


@kernel
def count_visits(piece, visits, workers):
    first, end = span(piece, visits.size)
    for i in range(first, end):
        visits[i] += 1
    workers[piece.worker] = 1


@kernel
def visit_often(visits, workers, total, rounds):
    for _round in range(rounds):
        in_pieces(count_visits, total, (visits, workers))


@pytest.mark.parametrize("length", [0, 5, 129, 1000])
def test_the_pieces_cover_everything_once_though_several_threads_lead(length):
    start_helpers()
    visits, workers = np.zeros((3, length)), np.zeros(16)
    with ThreadPoolExecutor(3) as leaders:
        list(leaders.map(visit_often, visits, [workers] * 3, [2, 8, 16], [3000] * 3))
    assert (visits == 3000).all()


@pytest.mark.skipif(core_count() == 1, reason="needs two cores")
def test_a_helper_takes_pieces_unless_it_is_kept_out():
    start_helpers()
    visits, workers = np.zeros(10**5), np.zeros(16)
    with without_helpers():
        visit_often(visits, workers, 16, 500)
    assert not workers[1:].any()
    for _attempt in range(1000):  # on a busy machine, the helper may be slow to come
        if not workers[1:].any():
            visit_often(visits, workers, 16, 500)
    assert workers[1:].any()


@kernel
def fail_in(piece, number):
    if piece.number == number:
        raise ValueError("this piece fails")


@kernel
def four_pieces(failing):
    in_pieces(fail_in, 4, (failing,))


@pytest.mark.parametrize("crew", [nullcontext, without_helpers])
def test_a_piece_that_fails_is_not_passed_over_or_remembered(crew):
    start_helpers()
    with crew():
        with pytest.raises(RuntimeError, match="piece"):
            four_pieces(2)
        four_pieces(-1)


def test_a_run_of_few_rows_has_the_buffers_of_one_worker():
    network = large_project(*LARGE["products"]).network
    assert make_plan(network, n_rows=200).a.size == make_plan(network).a.size


def test_a_study_s_run_has_no_helpers():
    start_helpers()
    assert make_run(lambda _control: BOARD[N_HELPERS, 0], JobControl()) == 0


def test_the_variable_caps_the_cores(monkeypatch):
    monkeypatch.setenv("ANNSIM_THREADS", "1")
    start_helpers()
    assert core_count() == 1 and BOARD[N_HELPERS, 0] == 0
    monkeypatch.setenv("ANNSIM_THREADS", "9999")
    assert core_count() <= os.cpu_count()
    monkeypatch.setenv("ANNSIM_THREADS", "many")
    with pytest.raises(InputError, match="whole number"):
        core_count()


ON_SEVEN_CORES = """
import os, sys
os.cpu_count, os.sched_getaffinity = lambda: 7, lambda _pid: range(7)
from tests.engine.test_cores import BOARD, LARGE, N_HELPERS, trained_bits
sys.stdout.buffer.write(b"".join(map(trained_bits, LARGE)))
assert BOARD[N_HELPERS, 0] == 6
"""


def test_runs_are_the_same_to_the_last_bit_on_one_core_and_on_seven(monkeypatch):
    monkeypatch.delenv("ANNSIM_THREADS", raising=False)
    with without_helpers():
        alone = b"".join(map(trained_bits, LARGE))
    other = subprocess.run([sys.executable, "-c", ON_SEVEN_CORES], capture_output=True, check=True)
    assert other.stdout == alone


@pytest.mark.parametrize("case", ["rows", "products"])
def test_the_gradient_in_pieces_is_that_of_the_whole(case):
    project = large_project(*LARGE[case])
    run = Trainer(project).run
    found, wanted = np.ones((2, run.weights.size))
    given = run.weights, run.samples, run.rows[3:], 0
    with blas_threads():
        error = error_and_gradient(run.plan, *given, found)
        whole = error_and_gradient(make_plan(project.network), *given, wanted)
    assert run.plan.products.may_cut and error == pytest.approx(whole, 1e-12)
    np.testing.assert_allclose(found, wanted, atol=1e-13)


def test_the_normal_equations_in_pieces_are_those_of_the_whole():
    project = large_project(*LARGE["rows of J"])
    run, size = Trainer(project).run, project.network.n_weights
    results = []
    for n_rows in (run.rows.size, 0):
        jtj, jte, room = np.zeros((size, size)), np.ones(size), np.ones(jacobian_room(size, n_rows))
        with blas_threads():
            sse = normal_equations(run.plan, run.weights, run.samples, run.rows, jtj, jte, room)
        results.append([sse, *jte, *jtj.ravel()])
    assert results[0] != results[1]  # as the sums were added in another order
    np.testing.assert_allclose(*results, atol=1e-9)


@pytest.mark.parametrize("transposed", [(False, False), (True, False), (False, True)])
def test_products_in_pieces_agree_with_numpy(transposed):
    random = np.random.default_rng(0)
    into, left, right = (random.normal(size=shape) for shape in [(301, 70), (301, 211), (211, 70)])
    wanted = into + left @ right
    stored = [m.T.copy() if turn else m for m, turn in zip((left, right), transposed, strict=True)]
    with blas_threads():
        add_large_product(into, *stored, transposed, True)
    np.testing.assert_allclose(into, wanted, atol=1e-11)


@pytest.mark.parametrize("size", [1, 40, 511, 512, 643, 1101])
def test_cholesky_in_panels_agrees_with_numpy(size):
    random = np.random.default_rng(0)
    rows, vector, matrix = random.normal(size=(size, 50)), random.normal(size=size), np.eye(size)
    whole = matrix + rows @ rows.T
    wanted = np.linalg.solve(whole, vector)
    with blas_threads():
        add_gram(matrix, rows)
        np.testing.assert_allclose(matrix, np.triu(whole), atol=1e-11)
        indefinite = matrix.copy()
        indefinite[-1, -1] = 0
        assert not solve_positive_definite(indefinite, vector.copy())
        assert solve_positive_definite(matrix, vector)
    np.testing.assert_allclose(matrix, np.linalg.cholesky(whole).T, atol=1e-10)
    np.testing.assert_allclose(vector, wanted, atol=1e-10)
