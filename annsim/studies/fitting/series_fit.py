"""The automatic fit of a series: a few lagged networks, compared on the same back-tests."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.data.steps.kinds import Season
from annsim.formatting import short_number
from annsim.i18n import _, listing
from annsim.project.compared_models import table_data, untrained
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import (
    BEST,
    LAST_SEASON,
    LAST_VALUE,
    LINEAR,
    SMALL,
    ComparedModel,
    ModelTable,
)
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import DoTasks, one_by_one
from annsim.studies.fitting.sequence_rows import back_tested
from annsim.studies.fitting.series_forms import FEW_LAGS, SeriesForms

# Is told of the table so far, and of the key of the model in hand. It may raise, to cancel.
OnModel = Callable[[ModelTable, str], object]

# The shares of a plainer model's error that another must get under, to replace it: see `_lead`.
WIDEST_LEAD, NARROWEST_LEAD = 0.7, 0.95
LEAD_OF_INPUTS = (
    0.9  # at most this is asked, since the user gave them in the belief that they matter
)
PROMISING = 1.25  # hidden neurons are tried on a form whose linear error is within this factor
ROUNDING = 1e-9  # of a series' size; an error below it is as good as none
STEPS_TO_STAY_BOUNDED = 100


class SeriesCandidate(NamedTuple):
    """A back-tested model, with the data in its form."""

    row: ComparedModel
    form: Dataset
    error: float


def with_rivals(project: Project, table: ModelTable) -> ModelTable:
    """The table with the forecasts that repeat the last value and, if there is one, last season."""
    forms = SeriesForms(table_data(project.dataset, table, "none"))
    rivals = [(LAST_VALUE, _("Last value"), 1)]
    rivals += [(LAST_SEASON, _("Last season"), round(period)) for period in forms.periods[:1]]
    for key, title, lag in rivals:
        row = back_tested(key, title, Stage.of("repeat"), forms.repeating(lag), table, project.seed)
        table = table.with_model(row)
    return table


def with_series_models(
    project: Project,
    table: ModelTable,
    do_tasks: DoTasks = one_by_one,
    on_model: OnModel = lambda _table, _key: None,
) -> tuple[ModelTable, str]:
    """The table with the models of a series, and the key of the one to deliver.

    If the user has given lags, the models have just those inputs. Otherwise the usual form, which
    is the changes of the series, stays unless another clearly does better.
    """
    table = with_rivals(project, table)
    data, lead = table_data(project.dataset, table, "mapstd"), _lead(table)

    def tried(key: str, forms: Sequence[Dataset]) -> list[SeriesCandidate]:
        title, rule = (_("Linear"), "ar") if key == LINEAR else (_("Network {sizes}"), "nar")
        rows = (
            back_tested(key, title, Stage.of(rule), f, table, project.seed, do_tasks) for f in forms
        )
        return [
            SeriesCandidate(row, form, scaled_error(data, table, row))
            for row, form in zip(rows, forms, strict=True)
        ]

    on_model(table, LINEAR)
    if data.table.lags:
        (linear,) = tried(LINEAR, [data])
        for_networks = [data]
    else:
        forms = SeriesForms(data)
        usual, *others = tried(LINEAR, forms.changes())
        levels, given = tried(LINEAR, forms.levels()), tried(LINEAR, forms.with_inputs())
        linear = _winner(_winner(usual, [*others, *levels], lead), given, max(lead, LEAD_OF_INPUTS))
        promising = [each.form for each in levels if each.error < PROMISING * linear.error]
        promising += forms.levels(FEW_LAGS) if promising else []
        promising += [
            each.form for each in given[1:]
        ]  # levels, on which an input's effect may bend
        for_networks = [linear.form, *(form for form in promising if form is not linear.form)]
    table = table.with_model(_described(linear, is_chosen=not data.table.lags))
    on_model(table, BEST)
    first, *networks = tried(BEST, for_networks)
    best = _winner(first, networks, 1)
    table = table.with_model(_described(best, is_chosen=not data.table.lags))
    return table, _winner(linear, [best], lead).row.key


def with_small_network(project: Project, table: ModelTable, key: str) -> tuple[ModelTable, str]:
    """The table with a smaller network than the one that `key` names, and the key of the smallest.

    A linear model is small already. Otherwise the smaller network wins unless it is clearly worse.
    """
    if (best := table.model(key)) is None or best.recipe[-1].rule.name != "nar":
        return table, key
    form, stage = untrained(project, table, best).dataset, Stage.of("nar", members=1)
    small = back_tested(SMALL, _("Network {sizes}"), stage, form, table, project.seed)
    is_worse = scaled_error(form, table, best) < _lead(table) * scaled_error(form, table, small)
    return table.with_model(small), key if is_worse else SMALL


def scaled_error(data: Dataset, table: ModelTable, model: ComparedModel) -> float:
    """A model's absolute error in the back-tests, with every series, target and step ahead alike.

    It is the geometric mean of the mean error of each, so only its ratio to another has a meaning.
    """
    if not (table.rows.size and model.is_complete):
        return np.inf
    timeline = data.table.timeline
    actual = np.column_stack([column.values[table.rows] for column in data.table.targets])
    series = timeline.series[timeline.slots[table.rows]]
    part_of = np.unique(series * (table.horizon + 1) + table.steps_ahead, return_inverse=True)[1]
    errors = np.maximum(np.abs(model.answers - actual), ROUNDING * np.abs(actual).max(axis=0))
    means = [np.bincount(part_of, each) / np.bincount(part_of) for each in errors.T]
    return float(np.exp(np.log(np.maximum(means, np.finfo(float).tiny))[:, part_of].mean()))


def _lead(table: ModelTable) -> float:
    """The share of a model's error that another must get under, for its lead to be more than luck.

    Forecasts overlap, so what counts is how many horizons the held-out rows span.
    """
    n_horizons = max(np.unique(table.rows).size / max(table.horizon, 1), 1)
    return float(np.clip(1 - n_horizons**-0.5, WIDEST_LEAD, NARROWEST_LEAD))


def _winner(
    holder: SeriesCandidate, challengers: Sequence[SeriesCandidate], lead: float
) -> SeriesCandidate:
    """The best challenger whose error is under `lead` times the holder's, or else the holder."""
    better = [each for each in challengers if each.error < lead * holder.error]
    return next(filter(_stays_bounded, sorted(better, key=lambda each: each.error)), holder)


def _stays_bounded(candidate: SeriesCandidate) -> bool:
    """Whether a model of levels, run far into the future, stays within one range of the data."""
    row, form, _error = candidate
    table = form.table
    if all(table.series_steps(c).has_differences for c in table.targets) or row.weights is None:
        return True
    timeline = table.timeline.continued(STEPS_TO_STAY_BOUNDED)
    record = SequenceRecord.of_columns(form, {c.name: c for c in table.columns}, timeline)
    model = Model(
        row.network, row.weights, form.coding, row.recipe[-1].rule, form.coding.targets, None
    )
    start = timeline.slots[form.rows(Subset.training)].max(initial=0, keepdims=True)
    (run,) = record.run_free(model, start, np.array([STEPS_TO_STAY_BOUNDED]))
    values = np.column_stack([column.values for column in table.targets])
    lowest, highest = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    return bool((np.abs(run - (lowest + highest) / 2) <= 1.5 * (highest - lowest)).all())


def _described(candidate: SeriesCandidate, is_chosen: bool) -> ComparedModel:
    """A candidate's row, whose method also tells of its seasons and how its form was chosen."""
    row, sentences = candidate.row, []
    if periods := sorted({step.period for step in row.shaping if isinstance(step, Season)}):
        sentence = _(
            "The season of {periods} steps was measured by classical decomposition, with more "
            "weight on later cycles, and shrunk by the share of it that is noise."
        )
        sentences.append(sentence.format(periods=listing(map(short_number, periods))))
    sentences += row.method
    if is_chosen and np.isfinite(candidate.error):
        sentences.append(
            _(
                "Its lags and steps were chosen from a few forms on the same back-tests that score "
                "it; a linear model of the changes was kept unless another did clearly better."
            )
        )
    return row.but(method=tuple(sentences))
