"""How a rule counts its progress: in epochs of training, or in time steps of the network.

A rule names one as its `clock`. The clock holds the words that the window and the command line use
for a run, the stop settings that apply to it, and whether an edit makes it start again.
"""

from dataclasses import dataclass
from typing import ClassVar

from annsim.i18n import N_, _, ngettext


@dataclass(frozen=True)
class ClockWords:
    """The words for one kind of run. Each is marked with N_, and translated where it is shown."""

    unit: str  # on an axis
    counter: str  # above the count in the toolbar
    start: str  # the main button, before a run
    extend: str  # the main button, after a stop rule has ended the run
    ready: str
    running: str
    final_measure: str  # as the command line prints it
    position: str  # beside the timeline
    long_position: str  # the same, where the numbers are too long to show both
    rewind_tip: str
    back_tip: str
    branch_tip: str


@dataclass(frozen=True)
class Clock:
    """The unit in which a run is counted, called a tick. Subclasses give the words for it."""

    # What to say when the rule's step reports `Outcome.FINISHED`. It is marked with N_.
    when_finished: str = N_("The design is complete.")
    # Whether slow motion shows each sample, and not only each epoch.
    is_paced_by_sample: bool = False

    words: ClassVar[ClockWords]
    # The fields of `Stop` that the window offers, or None for all of them.
    stop_settings: ClassVar[tuple[str, ...] | None] = None
    # A title and a description for the setting `epochs`, where its own do not fit.
    limit_words: ClassVar[tuple[str, str] | None] = None
    # Whether the measure over the ticks is a learning curve, which can be raced against others.
    has_learning_curve: ClassVar[bool] = True
    # Whether a change that resets the rule's state also sets the count back to 0.
    restarts_with_rule: ClassVar[bool] = False
    # The reasons to stop after which a run cannot be extended, but only run again.
    final_reasons: ClassVar[tuple[str, ...]] = ()
    # The reasons to stop that leave no result for the rule to remark on.
    premature_reasons: ClassVar[tuple[str, ...]] = ()
    # Whether a run that diverges stays as it stopped, to be looked at. If not, it goes back to the
    # last whole tick, and its rule state is dropped.
    keeps_diverged_state: ClassVar[bool] = False
    # Whether a tick is a trial whose samples are time steps. Step and Step back then move by one.
    is_timed: ClassVar[bool] = False

    def stop_sentences(self, count: int) -> dict[str, str]:
        """For each reason to stop after `count` ticks, a sentence with {epoch} to fill in."""
        raise NotImplementedError


class Epochs(Clock):
    """A tick is an epoch, which presents every training row once."""

    words = ClockWords(
        unit=N_("epoch"),
        counter=N_("Epoch"),
        start=N_("Train"),
        extend=N_("Train on"),
        ready=N_("Ready to train."),
        running=N_("Training…"),
        final_measure=N_("Training {measure}, in scaled units: {error:.6g}"),
        position=N_("epoch {epoch:,} of {last:,}"),
        long_position=N_("epoch {epoch:,}"),
        rewind_tip=N_("Rewind to an epoch"),
        back_tip=N_("Go back one epoch, or one sample after stepping by samples."),
        branch_tip=N_(
            "Carry on from the epoch on show. The run that you leave becomes a past run."
        ),
    )

    def stop_sentences(self, count: int) -> dict[str, str]:
        no_better_step = _("Stopped at epoch {epoch:,}: no step lowers the error any further.")
        return {
            "paused": _("Paused at epoch {epoch:,}."),
            "diverged": _(
                "Diverged after epoch {epoch:,}, whose weights were the last finite ones."
            ),
            "finished": _(self.when_finished),
            "goal": _("Reached the error goal at epoch {epoch:,}."),
            "epochs": ngettext(
                "Stopped at the limit of {epoch:,} epoch.",
                "Stopped at the limit of {epoch:,} epochs.",
                count,
            ),
            "time": _("Stopped at epoch {epoch:,}, when the time ran out."),
            "min_grad": _("Stopped at epoch {epoch:,}: the error has no slope left to follow."),
            "mu_max": no_better_step,
            "no_descent": no_better_step,
            "stable": _("Stable at epoch {epoch:,}: another would change nothing."),
            "cycle": _(
                "Stopped at epoch {epoch:,}: an earlier state has returned, so it is a cycle."
            ),
            "validation": _("Stopped at epoch {epoch:,}: the validation error no longer improves."),
        }


class Steps(Epochs):
    """A tick is one update of the units' states, and the run ends when they have settled.

    A rule whose states can end in a cycle gives its length as the named number "period".
    """

    words = ClockWords(
        unit=N_("step"),
        counter=N_("Steps"),
        start=N_("Run"),
        extend=N_("Run on"),
        ready=N_("Ready to run."),
        running=N_("Running…"),
        final_measure=N_("Final {measure}: {error:.6g}"),
        position=N_("step {epoch:,} of {last:,}"),
        long_position=N_("step {epoch:,} of {last:,}"),
        rewind_tip=N_("Rewind to a step"),
        back_tip=N_("Go back one step."),
        branch_tip=N_("Carry on from the step on show. The run that you leave becomes a past run."),
    )
    stop_settings = ("epochs", "pause_every", "time")
    limit_words = (
        N_("Steps reach"),
        N_("A network that is still changing after this many steps has not settled."),
    )
    has_learning_curve = False
    restarts_with_rule = True
    final_reasons = ("stable", "cycle", "diverged", "finished")
    premature_reasons: ClassVar[tuple[str, ...]] = ("epochs", "time")

    def stop_sentences(self, count: int) -> dict[str, str]:
        return super().stop_sentences(count) | {
            "paused": _("Paused at step {epoch:,}."),
            "diverged": _("Not settled: the states grow without bound after step {epoch:,}."),
            "epochs": _("Not settled at step {epoch:,}, which is the limit."),
            "time": _("Not settled at step {epoch:,}, when the time ran out."),
            "stable": _("Stable at step {epoch:,}."),
            "cycle": _("A cycle of period {period:,.0f}: step {epoch:,} repeats an earlier state."),
        }


class CoolingSteps(Steps):
    """Steps that are random, at a temperature. They never settle, so a limit is a normal end."""

    premature_reasons = ()

    def stop_sentences(self, count: int) -> dict[str, str]:
        at_limit = _("Stopped at step {epoch:,}.")
        return super().stop_sentences(count) | {"epochs": at_limit, "time": at_limit}


EPOCHS = Epochs()
SAMPLES = Epochs(is_paced_by_sample=True)
STEPS = Steps()
