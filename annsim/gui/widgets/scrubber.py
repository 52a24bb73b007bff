"""The slider that rewinds a run."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QStyle

from annsim.gui.widgets.basic import Slider

HANDLE_WIDTH = 14  # pixels


class Scrubber(Slider):
    """A slider whose handle jumps to the pointer, wherever the slider is pressed."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setFocus()
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along, span = (
                round(event.position().x()) - HANDLE_WIDTH // 2,
                self.width() - HANDLE_WIDTH,
            )
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)
