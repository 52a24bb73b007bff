import pytest

from annsim.project.edits import setup
from tests.support import dataset, project_for


@pytest.mark.parametrize(
    ("lr", "after_two_steps"),
    [
        (0.8, 3.0),  # the first step overshoots, and the second lands on the bottom
        (0.01, 0.06 + 1.75 * 0.06 + 0.01 * 5.88),  # the bottom is far, so the growth is limited
    ],
)
def test_on_a_parabola_quickprop_jumps_to_the_bottom_if_that_is_near(lr, after_two_steps):
    # With b = 0, the error is (w − 3)², whose slope at w = 0 is −6.
    project = project_for(dataset([[1], [-1]], [[3], [-3]]), [], "quickprop", lr=lr)
    trained = setup.with_weights(project, 0 * project.weights).train(epochs=2)
    assert trained.weights == pytest.approx([after_two_steps, 0])
