"""How a sequence's model did in free runs: its headline, its main scores and their charts."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.horizon import RIVAL_TITLES, HorizonScores, horizon_scores
from annsim.analysis.sequences.chart import SequenceChart, Trace, TraceLook, over_time
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.analysis.summary import MainScore, rounded
from annsim.data.sequences.back_tests import BackTest, back_test, latest_rows
from annsim.data.split import Subset
from annsim.i18n import N_, _, ngettext
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import BEST, LAST_SEASON, LAST_VALUE, LINEAR, OWN

LOOKS: dict[str, TraceLook] = {
    LAST_VALUE: "last_value",
    LAST_SEASON: "last_season",
    LINEAR: "linear",
    OWN: "model",
}
ROWS_REMARKS = {  # by the subset of the rows that the runs went through
    None: N_("by models that had not seen these rows"),
    Subset.test: N_("on the test rows"),
    Subset.validation: N_("on the validation rows, which guided the training"),
    Subset.training: N_("on the training rows, which flatter the model"),
}
MOST_DOTTED = 30  # steps ahead


@dataclass(frozen=True)
class FreeRunResults:
    """The free runs of one target."""

    scores: HorizonScores
    unit: str
    runs: SequenceChart  # some of them, over the measured values
    by_step: SequenceChart

    @property
    def score_title(self) -> str:
        if not (horizon := self.scores.horizon):
            return _("RMSE, running free")
        title = ngettext("RMSE, {count:,} step ahead", "RMSE over {count:,} steps ahead", horizon)
        return title.format(count=horizon)

    def text(self, key: str) -> str:
        """The error of the model or of a rival, with its unit."""
        return f"{rounded('rmse', self.scores.rmse[key])} {self.unit}".strip()

    @property
    def main_scores(self) -> list[MainScore]:
        """The error over the horizon and at the first step, each beside the best simple rival's."""
        scores, rival = self.scores, _simple_rival(self.scores)
        first = {key: e[0] if np.isfinite(e[0]) else None for key, e in scores.by_step.items()}
        found = []
        for title, errors in (self.score_title, scores.rmse), (_("RMSE, one step ahead"), first):
            beside = _("{name}: {value}").format(
                name=_(RIVAL_TITLES[rival]), value=f"{rounded('rmse', errors[rival])} {self.unit}"
            )
            found.append(MainScore(title, rounded("rmse", errors[OWN]), self.unit, "", beside))
        return found if scores.horizon > 1 else found[:1]

    @property
    def sentence(self) -> str:
        """The headline of a network that has no row in the table of models."""
        scores, rival = self.scores, self.scores.best_rival
        if (error := scores.rmse[OWN]) is None or rival is None:
            return _("Running free, this network's {target} overflows.").format(
                target=scores.target
            )
        sentence = _(
            "Running free, this network errs by {error}, and the best simpler model by {rival}."
        )
        if error > (scores.rmse[rival] or 0):
            sentence = _(
                "Running free, this network errs by {error}; a simpler model does better, with "
                "{rival}."
            )
        return sentence.format(error=self.text(OWN), rival=self.text(rival))


def _simple_rival(scores: HorizonScores) -> str:
    """The rival with the least error, of those that are not the model itself."""
    errors = {key: e for key, e in scores.rmse.items() if e is not None and e != scores.rmse[OWN]}
    return min(errors, key=errors.__getitem__, default=LAST_VALUE)


def linear_link_sentence(project: Project) -> str:
    """The sentence that says that the model has no hidden neuron, if it is the table's linear."""
    table, model = current_table(project), model_in_use(project)
    if table is None or model is None or model.key != LINEAR or table.model(BEST) is None:
        return ""
    return _("This model is a linear link alone, with no hidden neuron.")


def free_run_results(project: Project) -> list[FreeRunResults]:
    """The results of each target, or none if the model cannot run free or has no rows."""
    if not (scored := horizon_scores(project)):
        return []
    record, table, model = (
        SequenceRecord.of(project.dataset),
        project.model_table,
        model_in_use(project),
    )
    if table and model and scored[0].subset is None:
        test = BackTest.of(record.timeline, table.rows, table.steps_ahead)
        answers = {OWN: model.answers}
        if not table.horizon and (linear := table.model(LINEAR)) and linear is not model:
            answers = {LINEAR: linear.answers} | answers
    else:
        test = back_test(project.dataset, latest_rows(project.dataset)[1])
        answers = {OWN: record.back_test_answers(Model.of(project), test)}
    return [
        FreeRunResults(
            scores,
            project.dataset.table.column(scores.target).unit,
            runs_chart(record, test, answers, place).but(
                title=_("Back-tests") if scores.horizon else _("Free run"),
                remark=_(ROWS_REMARKS[scores.subset]),
            ),
            _by_step(project, scores),
        )
        for place, scores in enumerate(scored)
    ]


def runs_chart(
    record: SequenceRecord, test: BackTest, answers: dict[str, np.ndarray], place: int
) -> SequenceChart:
    """A target with as many of some runs as do not overlap. `answers` are by model."""
    timeline, signals = record.timeline, record.signals
    is_drawn, free_from = np.zeros(test.starts.size, bool), 0
    for run in np.argsort(test.starts).tolist():
        if test.starts[run] >= free_from:
            is_drawn[run], free_from = True, test.starts[run] + test.lengths[run]
    runs, slots = np.nonzero(test.is_scored)[0], timeline.slots[test.rows]
    kept = np.flatnonzero(is_drawn[runs])
    kept = kept[np.argsort(slots[kept])]
    traces = [
        Trace(
            name=_("model") if key == OWN else _(RIVAL_TITLES[key]).lower(),
            look=LOOKS[key],
            x=TimeScale.of(timeline).x[slots[kept]],
            y=own[kept, place],
            parts=runs[kept],
            has_dots=test.is_scored.shape[1] <= MOST_DOTTED,
            sets_range=False,
        )
        for key, own in answers.items()
    ]
    columns = {n: s.column.but(values=s.values[timeline.slots]) for n, s in signals.items()}
    inputs = [columns[c.name] for c in record.data.table.sources if c.role == "input"]
    target = columns[record.data.table.targets[place].name]
    return over_time(_("Free run"), timeline, target, traces, inputs)


def _by_step(project: Project, scores: HorizonScores) -> SequenceChart:
    own, traces = scores.by_step[OWN], []
    for key, look in LOOKS.items():
        if key == OWN or (key in scores.by_step and not np.array_equal(scores.by_step[key], own)):
            traces.append(
                Trace(
                    name=_("model") if key == OWN else _(RIVAL_TITLES[key]).lower(),
                    look=look,
                    x=scores.steps,
                    y=scores.by_step[key],
                    has_dots=key == OWN and scores.steps.size <= MOST_DOTTED,
                )
            )
    return SequenceChart(
        title=_("Error by step ahead"),
        x_title=_("steps ahead"),
        y_title=project.dataset.table.phrase_title(scores.target, _("RMSE")),
        traces=tuple(traces),
        starts_at_zero=True,
    )
