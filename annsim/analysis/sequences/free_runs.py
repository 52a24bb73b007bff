"""How a sequence's model did in free runs: its headline, its main scores and their charts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.analysis.scores.held_out import held_out_predictions, lead
from annsim.analysis.scores.horizon import RIVAL_TITLES, HorizonScores, horizon_scores
from annsim.analysis.sequence_verdict import free_run_sentence
from annsim.analysis.sequences.chart import (
    MOST_DOTTED,
    ChartTrace,
    SequenceChart,
    TraceLook,
    over_time,
)
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.analysis.summary import MainScore, rounded
from annsim.data.sequences.back_tests import BackTest, back_test, is_plant, latest_rows
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.i18n import N_, _
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import BEST, LAST_SEASON, LAST_VALUE, LINEAR, MEAN, OWN

LOOKS: dict[str, TraceLook] = {
    MEAN: "mean",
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
LEAD_IN = 0.5  # of a plant's scored steps: so many more are in sight before them


@dataclass(frozen=True)
class FreeRunResults:
    """The free runs of one target."""

    scores: HorizonScores
    unit: str
    sentence: str  # the model's error beside each rival's
    runs: SequenceChart  # some of them, over the measured values
    by_step: SequenceChart

    @classmethod
    def of(
        cls,
        record: SequenceRecord,
        test: BackTest,
        answers: dict[str, np.ndarray],
        scores: HorizonScores,
    ) -> Self:
        """The results of some runs along a record. `answers` are those to draw, by model."""
        table = record.data.table
        title = _("Free run") if is_plant(table) else _("Back-tests")
        runs = _runs_chart(title, record, test, answers, scores.target)
        return cls(
            scores,
            table.column(scores.target).unit,
            free_run_sentence(record.data, scores),
            runs.but(remark=_(ROWS_REMARKS[scores.subset])),
            _by_step_chart(table, scores),
        )

    @property
    def score_title(self) -> str:
        if not (horizon := self.scores.horizon):
            return _("RMSE, running free")
        if horizon == 1:
            return _("RMSE, one step ahead")
        return _("RMSE over {count:,} steps ahead").format(count=horizon)

    @property
    def pool(self) -> str:
        """A few words that say that the scores are of several series, or "" if there is one."""
        count = len(self.runs.scale.names) if self.runs.scale else 1
        return _("all {count:,} series together").format(count=count) if count > 1 else ""

    @property
    def errors(self) -> list[tuple[str, str]]:
        """The title and the error of each rival, and last of the model."""
        titles = {key: _(title) for key, title in RIVAL_TITLES.items()} | {OWN: _("This model")}
        rmse = self.scores.rmse
        return [(title, self._with_unit(rmse[key])) for key, title in titles.items() if key in rmse]

    @property
    def main_scores(self) -> list[MainScore]:
        """The error over the horizon and at the first step, each beside the best simple rival's."""
        scores, rival = self.scores, _simple_rival(self.scores)
        first = {key: e[0] if np.isfinite(e[0]) else None for key, e in scores.by_step.items()}
        found = []
        for title, errors in (self.score_title, scores.rmse), (_("RMSE, one step ahead"), first):
            beside = _("{name}: {value}").format(
                name=_(RIVAL_TITLES[rival]), value=self._with_unit(errors[rival])
            )
            found.append(MainScore(title, rounded("rmse", errors[OWN]), self.unit, "", beside))
        return found if scores.horizon > 1 else found[:1]

    def _with_unit(self, error: float | None) -> str:
        return f"{rounded('rmse', error)} {self.unit}".strip()


def _simple_rival(scores: HorizonScores) -> str:
    """The rival with the least error, of those that are not the model itself."""
    errors = {key: e for key, e in scores.rmse.items() if e is not None and e != scores.rmse[OWN]}
    return min(errors, key=errors.__getitem__, default=LAST_VALUE)


def hidden_neurons_sentence(project: Project) -> str:
    """What hidden neurons would gain, if the model is the table's linear link. Otherwise ""."""
    table, model = current_table(project), model_in_use(project)
    if table is None or model is None or model.key != LINEAR:
        return ""
    if (network := table.model(BEST)) is None or not network.is_complete:
        return ""
    theirs, ours = (held_out_predictions(project, each) for each in (network, model))
    if lead(project.dataset, theirs, ours).is_clear:
        return _("A network with hidden neurons erred less on these rows.")
    return _("A network with hidden neurons did not do clearly better.")


def free_run_results(project: Project) -> list[FreeRunResults]:
    """The results of each target, or none if the model cannot run free or has no rows."""
    if not (scored := horizon_scores(project)):
        return []
    data, table, model = project.dataset, project.model_table, model_in_use(project)
    record = SequenceRecord.of(data)
    if table and model and scored[0].subset is None:
        test = BackTest.of(record.timeline, table.rows, table.steps_ahead)
        answers = {OWN: model.answers}
        if not table.horizon and (linear := table.model(LINEAR)) and linear is not model:
            answers = {LINEAR: linear.answers} | answers
    else:
        test = back_test(data, latest_rows(data)[1])
        answers = {OWN: record.back_test_answers(Model.of(project), test)}
    return [FreeRunResults.of(record, test, answers, scores) for scores in scored]


def _curve_name(key: str) -> str:
    return _("model") if key == OWN else _(RIVAL_TITLES[key]).lower()


def _runs_chart(
    title: str, record: SequenceRecord, test: BackTest, answers: dict[str, np.ndarray], target: str
) -> SequenceChart:
    """A target with as many of some runs as do not overlap. Runs of one step make one curve."""
    timeline, table, n_steps = record.timeline, record.data.table, test.is_scored.shape[1]
    is_drawn, free_from = np.zeros(test.starts.size, bool), 0
    for run in np.argsort(test.starts).tolist():
        if test.starts[run] >= free_from:
            is_drawn[run], free_from = True, test.starts[run] + test.lengths[run]
    runs, slots = np.nonzero(test.is_scored)[0], timeline.slots[test.rows]
    kept = np.flatnonzero(is_drawn[runs])
    kept = kept[np.argsort(slots[kept])]
    place = [each.name for each in table.targets].index(target)
    traces = [
        ChartTrace(
            name=_curve_name(key),
            look=LOOKS[key],
            x=TimeScale.of(timeline).x[slots[kept]],
            y=own[kept, place],
            parts=runs[kept] if n_steps > 1 else timeline.stretches[slots[kept]],
            has_dots=1 < n_steps <= MOST_DOTTED,
            sets_range=False,
        )
        for key, own in answers.items()
    ]
    columns = {n: s.column.but(values=s.values[timeline.slots]) for n, s in record.signals.items()}
    inputs = [columns[each.name] for each in table.sources if each.role == "input"]
    chart = over_time(title, timeline, columns[target], traces, inputs)
    x, first = TimeScale.of(timeline).x, slots.min()
    lead_in = first - round(LEAD_IN * (x.size - first))
    return chart.but(x_range=(x[lead_in], x[-1])) if lead_in > 0 and is_plant(table) else chart


def _by_step_chart(table: Table, scores: HorizonScores) -> SequenceChart:
    # The mean of a series with a trend is so far off that it would flatten the other curves.
    by_step = {k: e for k, e in scores.by_step.items() if k != MEAN or scores.plain_rival == MEAN}
    traces = [
        ChartTrace(
            name=_curve_name(key),
            look=look,
            x=scores.steps,
            y=by_step[key],
            has_dots=key == OWN and scores.steps.size <= MOST_DOTTED,
        )
        for key, look in LOOKS.items()
        if key == OWN or (key in by_step and not np.array_equal(by_step[key], by_step[OWN]))
    ]
    return SequenceChart(
        title=_("Error by step ahead"),
        x_title=_("steps ahead"),
        y_title=table.phrase_title(scores.target, _("RMSE")),
        traces=tuple(traces),
        starts_at_zero=True,
    )
