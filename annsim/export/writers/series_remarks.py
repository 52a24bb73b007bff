"""What an equation says of a season and of differences, whose learned form it is written in."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from annsim.data.steps.kinds import Season
from annsim.data.table import Table
from annsim.data.unit_transforms import transformed_name
from annsim.export.expression.seasons import seasons_of, time_sentence
from annsim.i18n import _


def series_remarks(table: Table) -> list[str]:
    """Sentences that define names such as Δln(sales*). There are none without such steps."""
    symbols = {id(season): symbol for symbol, season in _named_seasons(table)}
    sentences, modelled = [], [column for column in table.columns if column.is_modelled]
    for column in modelled:
        if not (steps := table.series_steps(column)).seasons:
            continue
        logs = " + ".join(symbols[id(each)] for each in steps.seasons if each.is_multiplicative)
        offsets = [symbols[id(each)] for each in steps.seasons if not each.is_multiplicative]
        divided = f"{column.name} / exp({logs})" if logs else column.name
        sentences.append(
            _("{name} stands for {formula}.").format(
                name=replace(steps, has_differences=False).notation(column.name),
                formula=" - ".join([transformed_name(divided, steps.transform), *offsets]),
            )
        )
    sentence = _("{symbol} is a season of {period:.10g} steps.")
    sentences += [
        sentence.format(symbol=s, period=each.period) for s, each in _named_seasons(table)
    ]
    if any(table.series_steps(column).has_differences for column in modelled):
        sentences.append(_("Δ is the change from the step before."))
    return sentences


def season_values(table: Table, text_of: Callable[[float], str] = repr) -> Iterator[str]:
    """Sentences that give every season's pattern, by default with all its digits."""
    if seasons_of(table):
        yield time_sentence(table.timeline.spacing)
        yield _(
            "A season's values lie evenly over its period from time 0, with straight lines between."
        )
    for symbol, season in _named_seasons(table):
        for name, pattern in zip(season.series, season.patterns.tolist(), strict=True):
            yield f"{symbol}{f' ({name})' if name else ''}: {', '.join(map(text_of, pattern))}"


def _named_seasons(table: Table) -> list[tuple[str, Season]]:
    return [(f"S{count}", season) for count, season in enumerate(seasons_of(table), 1)]
