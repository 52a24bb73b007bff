"""Qt's objects are deleted on the window's thread: a canvas's or a plot's items at once."""

import gc
import threading
from collections import Counter

import numpy as np
import shiboken6
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget

from annsim.gui.canvas.items.detail import DrawingStyle
from annsim.gui.canvas.scene import NetworkScene
from annsim.gui.plots.plot import Plot
from annsim.gui.system.graphics_items import delete_items
from annsim.gui.views.response.epochs import EpochPanel, EpochPicture
from annsim.gui.views.response.sketches import PlaneSketch
from tests.support import wavy_project


def test_a_redrawn_network_leaves_none_of_its_old_items(application):
    scene, project = NetworkScene(DrawingStyle()), wavy_project("adam")
    scene.show_network(project)
    old = [*scene.layers.values(), *scene.links.values(), *scene.margins.values()]
    old += [card.neurons for card in scene.layers.values()]
    n_items = len(scene.items())
    scene.show_network(project)
    assert old and not any(map(shiboken6.isValid, old))
    assert len(scene.items()) == n_items


def test_a_redrawn_epoch_leaves_none_of_its_old_items(application, qtbot):
    qtbot.addWidget(panel := EpochPanel())
    picture = EpochPicture(0, "MSE", None, PlaneSketch(wavy_project("adam")))
    panel.show_epoch(picture)
    old, before = list(panel.plot.getPlotItem().items), panel.grab().toImage()
    panel.show_epoch(picture)
    assert old and not any(map(shiboken6.isValid, old))
    assert panel.grab().toImage() == before


def test_a_plot_paints_after_items_whose_bounds_changed_are_deleted(application, qtbot):
    qtbot.addWidget(plot := Plot())
    plot.show()
    n_items, random = len(plot.scene().items()), np.random.default_rng(0)
    for _round in range(30):
        added = [plot.add_points("red") for _each in range(20)]
        for _move in range(2):
            plot.resize(*random.integers(150, 900, 2).tolist())
            plot.show_range(np.sort(random.normal(size=2)), np.sort(random.normal(size=2)))
            application.processEvents()
        delete_items(plot, added)
        plot.grab()
        assert len(plot.scene().items()) == n_items


def test_garbage_is_collected_by_the_window_s_thread_and_by_no_other(application, qtbot):
    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            collectors.add(threading.current_thread())

    collectors = set()
    worker = threading.Thread(target=lambda: [bool(Cycle()) for _ in range(50_000)])
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: bool(collectors))
    assert collectors == {threading.main_thread()}


def test_pages_that_are_built_again_leave_no_widget_in_memory(start_annsim):
    def deleted_but_held():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        widgets = (each for each in gc.get_objects() if issubclass(type(each), QWidget))
        return Counter(type(each).__name__ for each in widgets if not shiboken6.isValid(each))

    before, user = deleted_but_held(), start_annsim(wavy_project().train(epochs=2))
    user.show_data()
    user.window.show_results("predict")
    user.settle()
    user.window.show_page("network")
    user.window.use_theme("light")
    user.settle()
    assert not deleted_but_held() - before
