"""Keyboard and wheel input that the canvas and the plots treat alike."""

import time

from PySide6.QtCore import Qt

# The direction of each arrow key, to the right and down.
DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
# How far each moves a point of a plot, in pixels.
ARROWS = {key: (4 * across, 4 * down) for key, (across, down) in DIRECTIONS.items()}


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
