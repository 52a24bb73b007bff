from annsim.gui.canvas.items.detail import DrawingStyle, brief
from annsim.gui.canvas.scene import NetworkScene
from annsim.gui.system import theme
from tests.support import dataset, project_for


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert [brief(each) for each in (-1e-9, -0.0, -0.006)] == ["0.00", "0.00", "−0.01"]


def test_a_large_weight_is_written_out_while_that_is_short():
    assert [brief(each) for each in (2093.4, -807.2, 1.26e7)] == ["2093", "−807", "1.3e+07"]


def test_every_weight_of_a_hand_sized_network_has_its_number_on_a_projector(application):
    project = project_for(dataset([[0, 1], [1, 0], [1, 1]], [[0.5], [1], [0.2]]), [2], "traingd")
    places = (0, 25), (225, 25), (450, 25)
    layers = [it.but(position=at) for it, at in zip(project.network.layers, places, strict=True)]
    usual = theme.current()
    theme.apply(theme.PROJECTOR)
    drawing = NetworkScene(DrawingStyle(zoom=0.87))
    drawing.show_network(project.but(network=project.network.but(layers=layers)))
    numbered = [len(it.number_places(range(it.matrix.size))) for it in drawing.links.values()]
    theme.apply(usual)
    assert numbered == [4, 2]
