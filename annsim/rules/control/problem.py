"""The problem that a bench poses, with the clock and the measure of its runs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.bench.bench import Bench
from annsim.bench.preparation import LoopResponse, LoopTests, PlantRecord, Preparation
from annsim.engine.passes.plan import Samples
from annsim.errors import InputError
from annsim.i18n import N_, _, ngettext
from annsim.network.model import Network
from annsim.rules.clocks import ClockWords, Epochs
from annsim.rules.control.signals import trial_of
from annsim.rules.measures import Measure
from annsim.rules.problems import Problem, ProblemSource


@dataclass(frozen=True)
class ClosedLoop(Problem):
    """Control: make a plant's output follow a reference. A sample is a time step of the trial."""

    bench: Bench
    preparation: Preparation

    needs_data = False
    why_no_data = N_("This needs a model of a table, and a control project has a bench instead.")
    product = "controller"
    rule_heading = N_("Controller")

    @classmethod
    def posed_by(cls, source: ProblemSource) -> Self:
        bench, preparation = source.bench, source.preparation
        assert bench is not None and preparation is not None
        return cls.on(bench, preparation, source.network)

    @classmethod
    def on(cls, bench: Bench, preparation: Preparation, network: Network) -> Self:
        """The problem of a bench's own trial."""
        samples = Samples(trial_of(bench, preparation.seed), np.zeros((bench.steps, 0)))
        return cls(network, samples, np.arange(bench.steps), bench, preparation)

    @classmethod
    def epoch_length(cls, source: ProblemSource) -> int:
        return source.bench.steps if source.bench else 0

    @classmethod
    def measure_caption(cls, measure_title: str) -> str:
        return measure_title[:1].upper() + measure_title[1:]

    @property
    def time_steps(self) -> int:
        return 1  # a recurrent part needs its context units, but keeps its state itself

    @property
    def tests(self) -> LoopTests:
        assert self.preparation.tests is not None
        return self.preparation.tests

    @property
    def practised(self) -> dict[str, float]:
        """The numbers that the controller found before its first trial."""
        return self.preparation.practice.numbers if self.preparation.practice else {}

    @property
    def response(self) -> LoopResponse:
        """The loop response, for a controller that cannot do without it."""
        if self.tests.response is None:
            raise InputError(
                _(
                    "With the start gains, a small change of u never shows in y, so there is "
                    "nothing to learn from. Widen the limits, lengthen the trial or change the "
                    "gains."
                )
            )
        return self.tests.response

    @property
    def record(self) -> PlantRecord:
        """The test record, for a controller that cannot do without it."""
        if self.response and self.tests.record is None:
            raise InputError(
                _(
                    "With the start gains, the test run is too short or too still to learn a "
                    "model from. Change the gains, or use neuron_pid."
                )
            )
        assert self.tests.record is not None
        return self.tests.record


class Trials(Epochs):
    """A tick is one trial from rest. Only the weights carry over to the next."""

    words = ClockWords(
        unit=N_("trial"),
        counter=N_("Trial"),
        start=N_("Run"),
        extend=N_("Run again"),
        ready=N_("Ready to run."),
        running=N_("Running…"),
        final_measure=N_("Final {measure}: {error:.6g}"),
        position=N_("trial {epoch:,} of {last:,}"),
        long_position=N_("trial {epoch:,}"),
        rewind_tip=N_("Rewind to a step"),
        back_tip=N_("Go back one step."),
        branch_tip=N_("Carry on from the step on show."),
    )
    stop_settings = ("epochs", "pause_every", "time")
    limit_words = (
        N_("Trials"),
        N_("Each trial starts from rest, with the weights that the one before has left."),
    )
    restarts_with_rule = True
    final_reasons = ("diverged",)
    keeps_diverged_state = True
    is_timed = True

    def stop_sentences(self, count: int) -> dict[str, str]:
        return super().stop_sentences(count) | {
            "paused": _("The trial is paused."),
            "diverged": _("The loop diverged, so the trial was stopped."),
            "epochs": ngettext("Finished {epoch:,} trial.", "Finished {epoch:,} trials.", count),
            "time": _("Stopped after trial {epoch:,}, when the time ran out."),
        }


TRIALS = Trials(is_paced_by_sample=True)
# It cannot fall to 0, since following the reference takes moves of u. So it has no goal.
COST = Measure("cost", N_("cost"), is_error=False)
