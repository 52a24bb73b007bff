"""Keyboard and wheel input that the canvas and the plots treat alike."""

import time

from PySide6.QtCore import Qt

# How far each arrow key moves a point, in pixels to the right and down.
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-4, 0),
    Qt.Key.Key_Right: (4, 0),
    Qt.Key.Key_Up: (0, -4),
    Qt.Key.Key_Down: (0, 4),
}


class Burst:
    """Groups wheel turns or key presses that come close together into one undo step."""

    PAUSE_SECONDS = 1.0

    def __init__(self) -> None:
        self._number, self._latest = 0, 0.0

    def gesture(self, subject: object) -> object:
        """A token for `Document.edit` that stays equal until a pause or a new subject."""
        now = time.monotonic()
        if now - self._latest > self.PAUSE_SECONDS:
            self._number += 1
        self._latest = now
        return self, self._number, subject
