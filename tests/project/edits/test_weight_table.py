import numpy as np
import pytest

from annsim.data.readers.matrix_text import as_cells, as_matlab, parse_matrix
from annsim.errors import InputError
from annsim.project.edits import neurons
from annsim.project.edits.neurons import Neuron, Weight
from annsim.project.edits.weight_table import pasted, weight_table, with_cells
from tests.support import wavy_project

CORNER, FIRST_BIAS = np.s_[0:1, 0:1], np.s_[0:1, 2:3]


@pytest.mark.parametrize(
    "text",
    [
        "1.5\t-2\r\n3\t4e-3\r\n",
        "1,5\t-2\n3\t0,004",
        "[1.5 -2; 3 .004]",
        "W = [1.5, −2\n     3, 4e-3];",
        "W =\n\n    1.5000   -2.0000\n    3.0000    0.0040\n",
        "[[ 1.5e+00\n  -2.0e+00]\n [ 3.0e+00  4.0e-03]]",
        "[[1.5, -2], [3, 0.004]]",
        "1.5,-2\n3,0.004",
        "net.IW{1} = [3/2 3; -2 4e-3]'",
        "［１.５，-2；3，0.004］",
    ],
)
def test_a_matrix_is_read_as_spreadsheets_matlab_and_numpy_write_it(text):
    assert parse_matrix(text).tolist() == [[1.5, -2], [3, 0.004]]


@pytest.mark.parametrize("text", ["", "[]", "[1 2; 3]", "a\tb\n1\t2", "\t2\n3\t4", "nan", "1e999"])
def test_text_that_is_no_matrix_is_refused(text):
    with pytest.raises(InputError):
        parse_matrix(text)


@pytest.mark.parametrize("write", [as_cells, as_matlab])
@pytest.mark.parametrize("shape", [(1, 1), (3, 1), (1, 3), (2, 5)])
def test_a_copied_matrix_reads_back_exactly(write, shape):
    matrix = np.random.default_rng(0).normal(size=shape) ** 9
    assert parse_matrix(write(matrix)).tolist() == matrix.tolist()


def first_table(project):
    return weight_table(project, project.network.links[0])


def test_a_block_goes_where_its_shape_says():
    project, block = wavy_project(), np.arange(18.0).reshape(6, 3)
    table, old = first_table(project), project.weights.tolist()
    w, b = block[:, :2].ravel().tolist(), block[:, 2].tolist()

    def after(*paste):
        return pasted(project, *paste).weights.tolist()

    assert after(table, CORNER, block) == w + b + old[18:]
    assert after(table.transposed(), CORNER, block.T) == w + b + old[18:]
    assert after(table, CORNER, block[:, :2]) == w + old[12:]
    assert after(table, FIRST_BIAS, block.T[2:]) == old[:12] + b + old[18:]
    assert after(table, np.s_[1:2, 0:2], block[:1, :2]) == [*old[:2], 0, 1, *old[4:]]
    with pytest.raises(InputError, match="switch between Wp and XW"):
        after(table, CORNER, block.T)


def test_a_cut_weight_takes_no_value():
    project = neurons.cut(wavy_project(), Weight(Neuron("Input", 0), Neuron("Hidden 1", 0)))
    table = first_table(project)
    for block in (np.ones((6, 2)), np.ones((1, 1))):
        with pytest.raises(InputError, match="cut"):
            pasted(project, table, CORNER, block)
    filled = pasted(project, table, np.s_[0:1, 0:2], np.ones((1, 1)))
    assert filled.weights[:2].tolist() == [0, 1]


def test_an_edit_after_an_early_stop_starts_from_the_kept_weights_that_were_on_show():
    project = wavy_project(max_fail=2).train()
    assert project.kept_epoch < project.epoch
    edited = with_cells(project, first_table(project), CORNER, np.array([[7.0]]))
    assert edited.kept_weights.tolist() == [7, *project.kept_weights[1:]]
