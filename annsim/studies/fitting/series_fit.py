"""The automatic fit of a series: a few lagged networks, compared on the same back-tests."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.steps.kinds import Season
from annsim.formatting import short_number
from annsim.i18n import _, listing, short_listing
from annsim.project.compared_models import table_data, untrained
from annsim.project.project import Project
from annsim.project.values.model_table import (
    BEST,
    LAST_SEASON,
    LAST_VALUE,
    LINEAR,
    MEAN,
    SMALL,
    ComparedModel,
    ModelTable,
)
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import DoTasks, one_by_one
from annsim.studies.fitting.sequence_rows import back_tested
from annsim.studies.fitting.series_choice import SeriesCandidate, winner
from annsim.studies.fitting.series_forms import SeriesForms

# Is told of the table so far, and of the key of the model in hand. It may raise, to cancel.
OnModel = Callable[[ModelTable, str], object]

GAIN_OF_INPUTS = 0.1  # is enough, since the user gave them in the belief that they matter
PROMISING = 1.25  # hidden neurons are tried on a form whose linear error is within this factor


def with_rivals(project: Project, table: ModelTable) -> ModelTable:
    """The table with the forecasts that repeat the mean, the last value and any last season."""
    forms = SeriesForms(table_data(project.dataset, table, "none"))
    rivals = [(MEAN, _("Mean"), "mean", 1), (LAST_VALUE, _("Last value"), "repeat", 1)]
    rivals += [(LAST_SEASON, _("Last season"), "repeat", round(it)) for it in forms.periods[:1]]
    for key, title, rule, lag in rivals:
        row = back_tested(key, title, Stage.of(rule), forms.repeating(lag), table, project.seed)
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
    data = table_data(project.dataset, table, "mapstd")

    def tried(key: str, forms: Sequence[Dataset]) -> list[SeriesCandidate]:
        title, rule = (_("Linear"), "ar") if key == LINEAR else (_("Network {sizes}"), "nar")
        test = partial(back_tested, key, title, Stage.of(rule))
        return [SeriesCandidate(test(f, table, project.seed, do_tasks), f, table) for f in forms]

    on_model(table, LINEAR)
    if data.table.lags:
        (linear,) = linears = promising = tried(LINEAR, [data])
    else:
        forms = SeriesForms(data)
        usual, *others = tried(LINEAR, forms.changes())
        levels, with_inputs = tried(LINEAR, forms.levels()), tried(LINEAR, forms.with_inputs())
        linears = [usual, *others, *levels, *with_inputs]
        linear = winner(winner(usual, [*others, *levels]), with_inputs, GAIN_OF_INPUTS)
        promising = with_inputs[1:]  # those of levels, on which an input's effect may bend
        if any(each.error < PROMISING * linear.error for each in levels):
            promising += levels
    table = table.with_model(_described(linear, data))

    on_model(table, BEST)
    other_forms = [each.form for each in promising if each is not linear]
    first, *others = networks = tried(BEST, [linear.form, *other_forms])
    # Hidden neurons get no credit for what a linear model in another form would have done too.
    strongest = min(linears, key=lambda each: each.error)
    delivered = winner(linear, [each for each in networks if each.lead_over(strongest).is_clear])
    best = winner(first, others, enough=0) if delivered is linear else delivered
    return table.with_model(_described(best, data)), delivered.row.key


def with_small_network(project: Project, table: ModelTable, key: str) -> tuple[ModelTable, str]:
    """The table with a smaller network than the one that `key` names, and the key of the smallest.

    A linear model is small already. Otherwise the smaller network wins unless it is clearly worse.
    """
    if (best := table.model(key)) is None or best.recipe[-1].rule.name != "nar":
        return table, key
    form, stage = untrained(project, table, best).dataset, Stage.of("nar", members=1)
    small = back_tested(SMALL, _("Network {sizes}"), stage, form, table, project.seed)
    is_worse = SeriesCandidate(best, form, table).beats(SeriesCandidate(small, form, table))
    return table.with_model(small), key if is_worse else SMALL


def _described(candidate: SeriesCandidate, data: Dataset) -> ComparedModel:
    """A candidate's row, whose method also tells of its seasons and how its form was chosen."""
    row, sentences = candidate.row, []
    if periods := sorted({step.period for step in row.shaping if isinstance(step, Season)}):
        sentence = _(
            "The season of {periods} steps was measured by classical decomposition, with more "
            "weight on later cycles, and shrunk by the share of it that is noise."
        )
        sentences.append(sentence.format(periods=listing(map(short_number, periods))))
    form = candidate.form.table
    own = [set(step.series) for step in form.steps if isinstance(step, Season)]
    if short := [name for name in form.timeline.names if any(name not in each for each in own)]:
        sentence = _(
            "A series that is too short for a season of its own has the mean of the others': "
            "{names}."
        )
        sentences.append(sentence.format(names=short_listing(list(dict.fromkeys(short)))))
    if not data.table.lags and (period := SeriesForms(data).missed_period):
        sentence = _(
            "A season of {period} steps could not be looked for, as that takes two whole cycles: "
            "{rows:,} rows."
        )
        sentences.append(sentence.format(period=short_number(period), rows=math.ceil(2 * period)))
    sentences += row.method
    if not data.table.lags and np.isfinite(candidate.error):
        sentences.append(
            _(
                "Its lags and steps were chosen from a few forms on the same back-tests that score "
                "it; a linear model of the changes was kept unless another did clearly better."
            )
        )
    return row.but(method=tuple(sentences))
