"""A view while it waits for its picture, and after its project has gone."""

import gc
import weakref
from threading import Event

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from annsim.gui.jobs.jobs import Queue
from annsim.gui.widgets.row_picker import RowPicker
from annsim.project.edits import setup, wiring
from tests.support import wavy_project


def test_a_view_takes_no_input_until_it_has_drawn_the_project_on_show(start_annsim):
    user, may_draw = start_annsim(wavy_project()), Event()
    user.settle()
    document, area = user.document, user.window.view_area
    document.jobs.start(lambda: may_draw.wait(60), bool, queue=Queue.PICTURES)
    area.show_tab("arithmetic")
    view = area.views["arithmetic"]
    picker = view.findChild(RowPicker)
    user.click(picker.next)
    assert not picker.line.text() and not view.updatesEnabled()  # so it is never seen grey
    may_draw.set()
    user.settle()
    assert picker.isEnabled() and view.updatesEnabled()

    user.click(picker.line)
    document.edit("", lambda old: setup.with_seed(old, 5))
    assert picker.isEnabled()
    document.edit("", lambda old: wiring.change_layer(old, "Hidden 1", size=2))
    assert not picker.isEnabled()
    user.settle()
    assert picker.isEnabled() and picker.line.hasFocus()


def test_opening_a_project_frees_the_data_of_the_last(start_annsim):
    user = start_annsim(wavy_project(epochs=3))
    user.click(user.window.toolbar.train)
    for name in ("weights", "arithmetic", "probe", "overview"):
        user.window.view_area.show_tab(name)
        user.settle()
    cells = weakref.ref(user.project.data.table.columns[0].values)
    user.document.open(wavy_project(rows=70))
    user.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert cells() is None
