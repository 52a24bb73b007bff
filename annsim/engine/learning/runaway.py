"""Noticing that a run's error grows exponentially, long before its numbers overflow.

The error is looked at only at fixed epochs, so a run ends at the same one however it is sliced.
"""

import numpy as np

from annsim.engine.jit.compiler import Matrix, inline_kernel
from annsim.engine.learning.history import FIXED_SERIES, History, bucket_width

FIRST_LOOK = 64  # epochs; a shorter run may be a student's, who wants to watch the error grow
GROWTH = 3  # in each of the last two quarters of a stage
TRAINING = FIXED_SERIES.index("training")


@inline_kernel
def next_look(epochs_done: int) -> int:
    """The next count of a stage's epochs at which to look: 64, 80, 96, 112, 128, 160 and so on."""
    spacing = 1
    while epochs_done >= 8 * spacing:
        spacing *= 2
    return max(FIRST_LOOK, (epochs_done // spacing + 1) * spacing)


@inline_kernel
def has_grown(lows: Matrix, highs: Matrix, epoch: int) -> bool:
    """Whether the curves up to `epoch` could show a runaway at all, which is quick to tell."""
    last = epoch // bucket_width(epoch)
    for bucket in range(last + 1):
        if highs[last, TRAINING] > GROWTH**2 * lows[bucket, TRAINING]:
            return True
    return False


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
