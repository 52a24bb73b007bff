"""Deleting the items of a canvas or a plot."""

from collections.abc import Iterable
from typing import Any

import shiboken6
from PySide6.QtWidgets import QGraphicsItem


def delete_items(holder: Any, items: Iterable[QGraphicsItem]) -> None:
    """Remove items from a scene or a plot, and delete them and their children at once.

    An item that is only removed keeps its memory and its signals until the garbage collector
    comes to it.
    """
    for item in list(items):
        holder.removeItem(item)
        shiboken6.delete(item)
