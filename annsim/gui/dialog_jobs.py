"""A dialog's work off the window's thread. Only its latest job counts, and none outlives it."""

from collections.abc import Callable
from typing import TypeVar

import shiboken6

from annsim.gui.background import Background
from annsim.gui.dialogs import Dialog

Result = TypeVar("Result")


class Question:
    """Works out what a dialog shows. Until that arrives, the old answer cannot be accepted."""

    def __init__(self, dialog: Dialog, background: Background) -> None:
        self._dialog, self._background = dialog, background
        self._latest: object = None
        self.once_answered: Callable[[], object] | None = None

    @property
    def is_open(self) -> bool:
        return self._latest is not None

    def ask(
        self,
        description: str,
        job: Callable[[], Result],
        show: Callable[[Result | None, str], object],
    ) -> None:
        """`show` gets the answer, or else None and the reason why there is none."""
        self._latest = asked = object()
        self.once_answered = None
        self._dialog.accept_button.setEnabled(False)

        def arrive(answer: Result | None, problem: str = "") -> None:
            if asked is self._latest and shiboken6.isValid(self._dialog):
                self._latest = None
                self._dialog.accept_button.setEnabled(answer is not None)
                show(answer, problem)
                if self.once_answered is not None:
                    self.once_answered()

        self._background.run(
            description,
            lambda: job() if asked is self._latest else None,
            arrive,
            lambda problem: arrive(None, problem),
        )
