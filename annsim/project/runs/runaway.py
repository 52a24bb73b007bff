"""Noticing that a run's error grows exponentially, long before its numbers overflow.

The error is looked at only at fixed epochs, so a run ends at the same one however it is sliced.
"""

import numpy as np

from annsim.engine.learning.history import History

FIRST_LOOK = 64  # epochs; a shorter run may be a student's, who wants to watch the error grow
GROWTH = 3  # in each of the last two quarters of a stage


def next_look(epochs_done: int) -> int:
    """The next count of a stage's epochs at which to look: 64, 80, 96, 112, 128, 160 and so on."""
    spacing = 2 ** max(epochs_done.bit_length() - 3, 0)
    return max(FIRST_LOOK, (epochs_done // spacing + 1) * spacing)


def has_grown(lows: np.ndarray, highs: np.ndarray) -> bool:
    """Whether the training error's buckets could show a runaway at all, which is quick to tell."""
    return not highs[-1] <= GROWTH**2 * lows.min()


def is_running_away(history: History, stage_start: int) -> bool:
    """Whether the training error has tripled its record in each of a stage's last two quarters.

    One jump, as after an edit, or a rise that levels off, as under weight decay, does not count.
    """
    epochs, errors = history.curve("training")
    share_done = (epochs - stage_start) / (history.epoch - stage_start)
    half, three_quarters = (
        np.max(errors[(share_done > 0) & (share_done <= share)], initial=0) for share in (0.5, 0.75)
    )
    return bool(errors[-1] / GROWTH > three_quarters and three_quarters / GROWTH > half > 0)
