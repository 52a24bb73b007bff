"""Undo and redo. A project is immutable, so an undo step just keeps the earlier project."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annsim.project.project import Project
from annsim.value import Value

BUDGET_BYTES = 256 * 2**20
STEP_OVERHEAD_BYTES = 2**14


@dataclass(frozen=True)
class UndoStep:
    """An entry of the undo or redo list."""

    label: str
    project: Project  # what taking this step leads to
    size: int  # the bytes that only this step keeps alive


class UndoHistory:
    """The undo and redo lists. The oldest steps are dropped when they exceed a memory budget."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self.past: list[UndoStep] = []
        self.future: list[UndoStep] = []
        self._budget = budget
        self._gesture: object = None

    def record(self, label: str, before: Project, after: Project, gesture: object = None) -> None:
        """Record an edit. Consecutive edits of the same `gesture`, such as a drag, are one step."""
        self.future.clear()
        if not self.is_continuing(gesture):
            self.past.append(_step(label, before, after))
        self._gesture = gesture
        while len(self.past) > 1 and sum(step.size for step in self.past) > self._budget:
            del self.past[0]

    def forget_labels(self) -> None:
        """Clear the steps' labels but keep the steps, for when the language changes."""
        for steps in (self.past, self.future):
            steps[:] = [replace(step, label="") for step in steps]

    def is_continuing(self, gesture: object) -> bool:
        """Whether an edit of this gesture would be merged into the last step."""
        return gesture is not None and gesture == self._gesture

    def undo(self, present: Project) -> Project:
        return self._move(self.past, self.future, present)

    def redo(self, present: Project) -> Project:
        return self._move(self.future, self.past, present)

    def _move(
        self, source: list[UndoStep], destination: list[UndoStep], present: Project
    ) -> Project:
        self._gesture = None
        if not source:
            return present
        step = source.pop()
        destination.append(_step(step.label, present, step.project))
        return step.project


def _step(label: str, kept: Project, present: Project) -> UndoStep:
    return UndoStep(label, kept, STEP_OVERHEAD_BYTES + own_bytes(kept, present))


def own_bytes(kept: object, present: object) -> int:
    """The size of the arrays in `kept` that are not also in `present`."""
    seen: set[int] = set()
    _unseen_bytes(present, seen)
    return _unseen_bytes(kept, seen)


def _unseen_bytes(node: Any, seen: set[int]) -> int:
    """The size of the arrays under `node` whose ids are not in `seen`. Adds their ids to it."""
    if isinstance(node, np.ndarray | Value):
        if id(node) in seen:
            return 0
        seen.add(id(node))
        # vars() includes a value's cached properties.
        return node.nbytes if isinstance(node, np.ndarray) else _unseen_bytes(vars(node), seen)
    if isinstance(node, dict):  # it is copied, as another thread may cache a property meanwhile
        return sum(_unseen_bytes(part, seen) for part in node.copy().values())
    if isinstance(node, tuple) and node and not isinstance(node[0], str):  # skip long label lists
        return sum(_unseen_bytes(part, seen) for part in node)
    return 0
