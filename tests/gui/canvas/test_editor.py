"""Every gesture on the canvas, by mouse and keyboard."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QPainter, QWheelEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annsim.formatting import short_number
from annsim.gui.state.hover import Probe
from annsim.gui.state.selection import Selection
from annsim.network.layout import Layout
from annsim.project.edits import neurons, wiring
from annsim.project.edits.neurons import Bias, Neuron, Weight
from annsim.project.runs.trainer import measure_errors
from tests.gui.user import LEFT, NO_KEYS
from tests.support import wavy_project

CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
RIGHT, MIDDLE = Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton
FIRST, THIRD, OUTPUT = Neuron("Hidden 1", 0), Neuron("Hidden 1", 2), Neuron("Output", 0)
WEIGHT = Weight(FIRST, OUTPUT)
BLANK = QPoint(20, 20)


@pytest.fixture(scope="module")
def trained(application):
    return wavy_project(epochs=5).train()


@pytest.fixture
def user(start_annsim, trained):
    user = start_annsim(trained)
    user.settle()
    return user


def place(user, part):
    canvas = user.window.canvas
    return canvas.mapFromScene(canvas.drawing.place_of(part).center())


def between_strands(user):
    """In the link from the hidden layer to the output, but on none of its weights."""
    return (place(user, FIRST) + place(user, Neuron("Hidden 1", 1))) / 2 + QPoint(80, 10)


def layer(user, name="Hidden 1"):
    return user.project.network.layer(name)


def matrix(project, source="Input", target="Hidden 1"):
    return Layout(project.network).links[source, target].of(project.shown_model[0])


def steps(user):
    return [step.label for step in user.document.history.past]


def scroll(user, at, notches, keys=NO_KEYS):
    where = QPointF(at), QPointF(user.canvas.mapToGlobal(at))
    turn = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, keys
    QApplication.sendEvent(
        user.canvas, QWheelEvent(*where, *turn, Qt.ScrollPhase.NoScrollPhase, False)
    )


def type_on(text, last=Qt.Key.Key_Return):
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)
    QTest.keyClick(QApplication.focusWidget(), last)


def double_click(user, at):
    QTest.mouseDClick(user.canvas, LEFT, NO_KEYS, at)


def hold(user, start, end):
    QTest.mousePress(user.canvas, LEFT, NO_KEYS, start)
    QTest.mouseMove(user.canvas, end)


def test_a_layer_dropped_on_a_link_goes_into_it(user):
    user.drag_from_palette("logsig", between_strands(user))
    network = user.project.network
    assert [each.name for each in network.order] == ["Input", "Hidden 1", "Hidden 2", "Output"]
    assert len(network.links) == 3 and not user.document.faults
    assert [each.position[0] for each in network.order] == [0, 250, 500, 750]


def test_a_neuron_joins_the_layer_it_is_dropped_on_or_else_stands_alone(user):
    user.drag_from_palette("Neuron", user.card_of("Hidden 1"))
    assert layer(user).size == 7
    user.drag_from_palette("Neuron", BLANK + QPoint(60, 60))
    assert layer(user, "Neuron 1").size == 1


def test_a_template_is_built_only_if_it_is_dropped_on_the_canvas(user, trained):
    chip = user.window.layer_palette.chips["deep"]
    assert not chip.isVisible()
    user.click(user.window.layer_palette.more)
    user.wait_until(chip.isVisible)
    user.drag(chip, chip.rect().center(), QPoint(5, 200))
    assert user.project is trained
    user.drag(chip, chip.rect().center(), chip.mapFromGlobal(user.canvas.mapToGlobal(BLANK)))
    assert len(user.project.network.layers) == 4 and len(steps(user)) == 1


def test_valid_targets_light_up_and_a_refusal_is_beside_the_pointer(user, trained):
    canvas, at = user.window.canvas, user.card_of("Input")
    QTest.mouseMove(user.canvas, user.port_of("Hidden 1"))
    user.wait_until(canvas.underMouse)  # so that it leaves when the menu of feedback opens
    hold(user, user.port_of("Hidden 1"), at)
    assert [name for name, item in canvas.drawing.layers.items() if item.is_lit] == ["Hidden 1"]
    QTest.mouseRelease(user.canvas, LEFT, NO_KEYS, at)
    assert "no link can enter" in canvas.hint.title and canvas.hint.isVisible()
    assert (canvas.hint.pos() - at).manhattanLength() < 40 and user.project is trained
    QApplication.activePopupWidget().close()
    assert not canvas.hint.isVisible()


def test_escape_gives_up_a_drag(user, trained):
    start, end = user.card_of("Output"), user.card_of("Output") + QPoint(0, 90)
    hold(user, start, end)
    assert user.card_of("Output") != start
    user.press("Esc")
    QTest.mouseRelease(user.canvas, LEFT, NO_KEYS, end)
    assert user.card_of("Output") == start and user.project is trained


def test_skip_feedback_lateral_and_self_links_each_take_their_own_route(user):
    for source, target in [("Input", "Output"), ("Output", "Hidden 1"), ("Output", "Output")]:
        user.wire(source, target)
    user.drag(user.canvas, place(user, FIRST), place(user, THIRD))
    kinds = [item.route.kind for item in user.window.canvas.drawing.links.values()]
    assert kinds == ["direct", "direct", "skip", "feedback", "self", "lateral"]
    for weight in (Weight(Neuron("Input", 1), OUTPUT), Weight(OUTPUT, THIRD), Weight(FIRST, THIRD)):
        user.click(user.canvas, place(user, weight))
        assert user.document.selection.part == weight
    user.press("D")
    assert "a loop needs a delay" in user.window.status.sentence.text()


def test_dragging_from_neuron_to_neuron_makes_one_weight(user):
    user.drag(user.canvas, place(user, Neuron("Input", 1)), place(user, OUTPUT))
    assert user.project.network.link("Input", "Output").mask.tolist() == [[False, True]]
    user.drag(user.canvas, place(user, FIRST), place(user, OUTPUT))
    assert "already joined" in user.window.canvas.hint.title and len(steps(user)) == 1


def test_plus_and_minus_keep_the_weights_and_can_be_clicked_again_in_place(user, trained):
    user.document.edit("", lambda project: wiring.change_layer(project, "Hidden 1", size=2))
    item = user.window.canvas.drawing.layers["Hidden 1"]
    plus = user.window.canvas.mapFromScene(item.mapToScene(item.buttons[1]))
    for _ in range(3):
        user.click(user.canvas, plus)
    assert layer(user).size == 5
    user.press("-")
    assert layer(user).size == 4
    assert np.array_equal(matrix(user.project)[:2], matrix(trained)[:2])


def test_a_rubber_band_selects_layers_to_change_and_move_together(user):
    user.drag(user.canvas, user.card_of("Output") + QPoint(0, 220), user.card_of("Hidden 1"))
    assert user.document.selection == Selection(("Hidden 1", "Output"))
    size = user.window.inspector.form.editors["size"]
    assert size.text() == ""
    user.type_into(size, "3")
    assert user.project.network.sizes == "2-3-3" and len(steps(user)) == 1
    user.drag(user.canvas, user.card_of("Output"), user.card_of("Output") + QPoint(0, 62))
    assert [each.position[1] for each in user.project.network.layers] == [0, 50, 50]
    user.click(user.canvas, user.card_of("Output"), CTRL)
    assert user.document.selection == Selection(("Hidden 1",))


def test_a_layer_that_is_moved_or_dropped_on_another_steps_aside(user):
    user.drag(user.canvas, user.card_of("Output"), user.card_of("Hidden 1"))
    user.drag_from_palette("Hidden", user.card_of("Input"))
    cards = [item.scene_card for item in user.window.canvas.drawing.layers.values()]
    assert len(steps(user)) == 2 and not any(a.intersects(b) for a, b in combinations(cards, 2))


def test_the_first_layers_stay_where_they_are_dropped(start_annsim):
    user = start_annsim()
    user.window.resize(1366, 740)
    user.settle()
    canvas, spots = user.window.canvas, [QPoint(x, 170) for x in (110, 400, 690)]
    for title, spot in zip(("Input", "Hidden", "Output"), spots, strict=True):
        user.drag_from_palette(title, spot)
    shown = [canvas.mapFromScene(item.pos()) for item in canvas.drawing.layers.values()]
    # The canvas zooms out a little to show the tall hidden layer, which draws the others inwards.
    assert [at.x() for at in shown] == pytest.approx([at.x() for at in spots], abs=60)


def test_the_drawing_stays_put_when_a_link_cures_the_last_fault(start_annsim, trained):
    user = start_annsim(wiring.remove(trained, names=(), ends=[("Hidden 1", "Output")]))
    user.window.resize(1366, 700)
    user.settle()
    port = user.port_of("Input")
    assert user.window.canvas.callouts[0].is_strip
    user.wire("Hidden 1", "Output")
    assert not user.window.canvas.callouts and user.port_of("Input") == port


def test_a_weight_slides_through_zero_in_one_step_of_undo(user):
    user.click(user.canvas, place(user, WEIGHT))
    slider = user.window.inspector.form.sliders["value"]
    slider.setSliderDown(True)
    for position in (150, 100, 60):
        slider.setValue(position)
    assert neurons.value_of(user.project, WEIGHT) == -2 and len(steps(user)) == 1


def test_snapping_can_be_turned_off_and_tidy_puts_the_layers_back(user, trained):
    user.press("G")
    user.drag(user.canvas, user.card_of("Output"), user.card_of("Output") + QPoint(0, 40))
    assert layer(user, "Output").position[1] % 25
    user.press("T")
    assert user.project == trained


def test_layers_are_copied_to_another_window_with_their_weights(user, start_annsim, trained):
    user.press("Ctrl+A")
    user.press("Ctrl+X")
    assert not user.project.network.layers
    other = start_annsim()
    other.window.leave_start_page()
    other.press("Ctrl+V")
    assert other.project.network.sizes == "2-6-1"
    assert np.array_equal(other.project.weights, trained.shown_model[0])


def test_a_copy_or_a_duplicate_lands_clear_of_the_original(user, trained):
    user.click(user.canvas, user.card_of("Hidden 1"))
    for keys in ("Ctrl+C", "Ctrl+V", "Ctrl+D"):
        user.press(keys)
    assert user.document.selection == Selection(("Hidden 3",))
    assert np.array_equal(matrix(user.project, target="Hidden 3"), matrix(trained))
    cards = [item.scene_card for item in user.window.canvas.drawing.layers.values()]
    assert sum(first.intersects(second) for first in cards for second in cards) == len(cards)


def test_a_damaged_copy_is_refused_and_cells_are_pasted_as_data(user, trained):
    user.press("Ctrl+A")
    user.press("Ctrl+C")
    QApplication.clipboard().setText(QApplication.clipboard().text()[:-40])
    user.press("Ctrl+V")
    assert "damaged" in user.window.status.sentence.text() and user.project is trained
    QApplication.clipboard().setText("a\ty\n1.5\t3.5\n4\t6.5\n2\t1.5\n")
    user.press("Ctrl+V")
    user.settle()
    assert user.project.data.table.n_rows == 3 and user.window.page_name == "data"


def test_a_layer_is_renamed_in_place(user):
    double_click(user, user.card_of("Hidden 1"))
    type_on("Nothing", Qt.Key.Key_Escape)
    user.press("F2")
    type_on("<b>Mid")
    assert user.document.selection == Selection(("<b>Mid",)) and steps(user) == ["Rename"]


def test_a_note_is_written_moved_and_deleted(user):
    double_click(user, BLANK + QPoint(10, 10))
    type_on("Try 3 neurons", Qt.Key.Key_Escape)
    (note,) = user.project.stickies
    assert note.text == "Try 3 neurons" and len(steps(user)) == 1
    sheet = user.window.canvas.drawing.notes[0].sceneBoundingRect()
    middle = user.window.canvas.mapFromScene(sheet.center())
    user.drag(user.canvas, middle, middle + QPoint(60, 0))
    assert user.project.stickies[0].position[0] == note.position[0] + 50
    user.press("Del")
    assert not user.project.stickies and not user.window.canvas.drawing.notes


@pytest.mark.parametrize("number", [WEIGHT, Bias(THIRD)])
def test_a_number_is_typed_scrolled_frozen_and_cut(user, number):
    user.click(user.canvas, at := place(user, number))
    type_on("-0.2")
    assert neurons.value_of(user.project, number) == -0.2 and layer(user).size == 6
    zoom = user.window.canvas.drawing.look.zoom
    for _ in range(5):
        scroll(user, at, 1)
    assert "= 0.3" in user.window.canvas.hint.title and len(steps(user)) == 2
    assert user.window.canvas.drawing.look.zoom == zoom
    type_on("1x")
    assert "must be a number" in user.window.status.sentence.text()
    user.press("F")
    assert Layout(user.project.network).trainable().sum() == user.project.weights.size - 1
    assert neurons.value_of(user.project, number) == 0.3
    user.press("Del")
    user.press("Del")
    assert neurons.value_of(user.project, number) == 0 and len(steps(user)) == 4


def test_the_inspector_edits_the_selected_weight(user):
    user.click(user.canvas, place(user, WEIGHT))
    user.type_into(user.window.inspector.form.editors["value"], "1,5")
    assert matrix(user.project, "Hidden 1", "Output")[0, 0] == 1.5


@pytest.mark.parametrize("is_trained", [True, False])
def test_switching_a_neuron_off_shows_the_error_change(start_annsim, trained, is_trained):
    user = start_annsim(trained if is_trained else wavy_project())
    was = short_number(measure_errors(user.project.but(weights=user.project.kept_weights))[0])
    double_click(user, place(user, THIRD))
    user.settle()
    now = short_number(measure_errors(user.project)[0])
    assert layer(user).off == (2,) and now != was
    assert was in user.window.status.sentence.text() and now in user.window.status.sentence.text()
    user.wait_until(lambda: user.window.toolbar.training.value.text() == now)
    user.press("O")
    assert layer(user).off == ()


def test_deleting_a_neuron_leaves_the_others_as_they_were(user, trained):
    user.click(user.canvas, place(user, THIRD))
    user.press("Del")
    assert np.array_equal(matrix(user.project), np.delete(matrix(trained), 2, axis=0))


def test_hovering_a_neuron_dims_the_rest_and_a_view_can_do_the_same(user):
    link = user.window.canvas.drawing.links["Input", "Hidden 1"]
    QTest.mouseMove(user.canvas, BLANK)
    QTest.mouseMove(user.canvas, place(user, THIRD))
    assert user.document.hover.neuron == THIRD and link.opacity() < 0.5
    QTest.mouseMove(user.canvas, BLANK)
    assert user.document.hover.neuron is None and link.opacity() == 1
    user.document.hover.point_at(OUTPUT)
    assert link.opacity() < 0.5


def test_a_lone_neuron_s_loop_is_not_hidden_by_its_number(user, monkeypatch):
    user.document.edit("Loop", lambda project: wiring.connect(project, "Output", "Output"))
    user.settle()
    link, tags = user.window.canvas.drawing.links["Output", "Output"], {}
    monkeypatch.setattr(type(link), "_has_numbers", True)
    monkeypatch.setattr(type(link.look), "tag", lambda _, p, at, text, e: tags.update({text: at}))
    with QPainter(_picture := QImage(9, 9, QImage.Format.Format_RGB32)) as painter:
        link.paint(painter, None)
    del tags[link.route.label]
    (at,) = tags.values()
    assert at.y() > link.area.boundingRect().bottom() and link.boundingRect().contains(at)


def test_a_probe_shows_each_neuron_s_value_and_the_raw_answer(user, trained):
    user.document.hover.show_probe(Probe(trained.data.inputs[7]))
    user.settle()
    drawing, row = user.window.canvas.drawing, [c.values[7] for c in trained.data.table.inputs]
    assert drawing.margins["Output"].raw == pytest.approx(trained.predict([row]))
    biases = Layout(trained.network).biases["Hidden 1"].of(trained.kept_weights)
    expected = np.tanh(matrix(trained) @ trained.data.inputs[7] + biases)
    assert drawing.layers["Hidden 1"].neurons.values == pytest.approx(expected)
    assert "p = (x1" in drawing.margins["Input"].toolTip()


def test_zooming_panning_and_fitting(user, trained):
    home, look = place(user, THIRD), user.window.canvas.drawing.look
    assert not look.shows_numbers
    scroll(user, home, 3)
    assert look.shows_numbers and (place(user, THIRD) - home).manhattanLength() <= 3
    for button, keys in ((MIDDLE, NO_KEYS), (RIGHT, NO_KEYS), (LEFT, ALT)):
        start = place(user, THIRD)
        user.drag(user.canvas, start, start + QPoint(30, 20), button, keys)
        assert (place(user, THIRD) - start - QPoint(30, 20)).manhattanLength() <= 2
    user.press("Ctrl+0")
    assert place(user, THIRD) == home and user.project is trained


def test_context_menus_offer_the_window_s_own_actions(user):
    QTest.mouseClick(user.canvas, RIGHT, NO_KEYS, between_strands(user))
    user.pick(QApplication.activePopupWidget(), "Frozen")
    assert user.project.network.link("Hidden 1", "Output").frozen
    by_key = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, BLANK, BLANK)
    QApplication.sendEvent(user.window.canvas, by_key)
    user.pick(QApplication.activePopupWidget(), "Delete")
    assert user.project.network.link("Hidden 1", "Output") is None


def test_selecting_moving_linking_and_typing_by_keyboard_alone(user):
    for keys in ("PgDown", "Down", "Down", "L"):
        user.press(keys)
    assert layer(user, "Input").position == (0, 50) and steps(user) == ["Move"]
    menu = QApplication.activePopupWidget()
    QTest.keyClick(menu, Qt.Key.Key_Down)  # to the one layer that it does not feed yet
    QTest.keyClick(menu, Qt.Key.Key_Return)
    assert user.project.network.link("Input", "Output")
    for keys in ("PgDown", "Return", "Right", "Down", "Return"):
        user.press(keys)
    type_on("4")
    assert matrix(user.project)[1, 1] == 4
    user.press("Esc")
    assert user.document.selection == Selection(links=(("Input", "Hidden 1"),))


@pytest.mark.parametrize("size", [(1366, 700), (1600, 960)])
def test_a_callout_never_hides_its_layer_and_the_type_stays_legible(user, size):
    user.window.resize(*size)
    canvas = user.window.canvas
    user.click(user.canvas, between_strands(user))
    user.press("Del")
    user.settle()
    for callout in canvas.callouts:
        card = canvas.on_screen(canvas.drawing.layers[callout.fault.layer].scene_card)
        assert callout.isVisible() and not callout.geometry().intersects(card)
    assert canvas.callouts and canvas.in_sight.contains(canvas.drawing.extent())
    assert canvas.drawing.look.font_size(12) * canvas.drawing.look.zoom >= 10.5


def test_a_figure_is_vectors_and_has_no_marks_of_the_editor(user):
    canvas = user.window.canvas

    def picture():
        image = QImage(canvas.figure_size(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            canvas.render_figure(painter, QRectF(image.rect()))
        return image

    plain = picture()
    user.press("Ctrl+A")
    user.document.hover.point_at(THIRD)
    assert picture() == plain
    svg, output = QSvgGenerator(), QBuffer()
    svg.setOutputDevice(output)
    with QPainter(svg) as painter:
        canvas.render_figure(painter, QRectF(0, 0, 800, 500))
    text = output.data().toStdString()
    assert ">Hidden 1<" in text and text.count("<image") == 10  # the neurons' maps, and the key


KEYS = [*"FODNTL+-7", "Del", "Return", "Esc", "PgDown", "PgUp", "Up", "Down", "Left", "Right", "F2"]
KEYS += ["Space", *(f"Ctrl+{key}" for key in "ACDZY0")]


def test_random_gestures_never_fail_and_can_all_be_undone(user, trained):
    random, canvas = np.random.default_rng(0), user.window.canvas

    def somewhere():
        layers = user.project.network.layers
        if not layers or random.random() < 0.4:
            return QPoint(*random.integers(canvas.viewport().size().toTuple()).tolist())
        chosen = layers[random.integers(len(layers))]
        neuron = place(user, Neuron(chosen.name, int(random.integers(chosen.size))))
        spots = [
            user.card_of(chosen.name),
            user.port_of(chosen.name),
            neuron,
            neuron + QPoint(70, 0),
        ]
        return spots[random.integers(len(spots))]

    def press_in_mid_drag():
        hold(user, somewhere(), somewhere())
        user.press(random.choice(KEYS))
        QTest.mouseRelease(user.canvas, LEFT, NO_KEYS, somewhere())

    gestures = [
        lambda: user.click(user.canvas, somewhere()),
        lambda: double_click(user, somewhere()),
        lambda: user.drag(user.canvas, somewhere(), somewhere()),
        lambda: QTest.mouseMove(user.canvas, somewhere()),
        lambda: scroll(user, somewhere(), int(random.choice([-1, 1]))),
        lambda: user.drag_from_palette(random.choice(["Neuron", "Input", "Radial"]), somewhere()),
        press_in_mid_drag,
        *[lambda: user.press(random.choice(KEYS))] * 3,
    ]
    for _ in range(80):
        gestures[random.integers(len(gestures))]()
        while popup := QApplication.activePopupWidget():
            popup.close()
        canvas.repaint()
    assert len(steps(user)) > 5
    canvas.setFocus()
    while user.document.history.past or user.document.training.is_running:
        user.press("Ctrl+Z")
    assert user.project == trained
