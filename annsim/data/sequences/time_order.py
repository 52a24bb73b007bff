"""What is guessed when rows become time steps: which column counts time, and which way it runs."""

from collections.abc import Sequence

from annsim.data.checks.check import Check, Remedy
from annsim.data.missing_notes import missing_notes
from annsim.data.sequences.time_axis import clock_of, runs_backwards, time_column
from annsim.data.table import Table
from annsim.i18n import _


def without_clock(table: Table, keep: Sequence[str] = ()) -> Table:
    """The table with the column that counts time ignored, unless it is named in `keep`."""
    kept = {column.name for column in table.named(keep)}
    clock = time_column(column for column in table.columns if column.name not in kept)
    if clock is None or not clock.is_modelled:
        return table
    guess = Check(
        kind="time_column",
        title=_("{name} counts time").format(name=clock.name),
        sentence=_("Column {name} counts time, so it is not an input.").format(name=clock.name),
        columns=(clock.name,),
        remedies=(Remedy(label=_("Use as input"), roles={clock.name: "input"}),),
        is_handled=True,
    )
    return table.with_columns([clock.but(role="ignored")]).with_guesses([guess])


def oldest_first(table: Table) -> Table:
    """The table, turned round if its clock shows that the newest row is first."""
    clock = clock_of(table.columns)
    if clock is None or not runs_backwards(clock):
        return table
    sentence = _(
        "Column {name} runs backwards in time, so the rows are turned round: row 1 is the oldest."
    )
    guess = Check(
        kind="newest_first",
        title=_("The rows are turned round"),
        sentence=sentence.format(name=clock.name),
        remedies=(Remedy(label=_("Turn them back"), is_reversed=table.is_reversed),),
        is_handled=True,
    )
    turned = table.turned_round().with_guesses([guess])
    renumbered = dict(zip(missing_notes(table), missing_notes(turned), strict=True))
    return turned.but(notes=tuple(renumbered.get(note, note) for note in table.notes))


def without_undone_guesses(table: Table) -> Table:
    """The table without the checks from this module whose changes have been taken back."""
    used = {column.name for column in table.columns if column.role != "ignored"}

    def is_undone(guess: Check) -> bool:
        if guess.kind == "newest_first":
            return guess.remedies[0].is_reversed == table.is_reversed
        return guess.kind == "time_column" and guess.columns[0] in used

    return table.but(guesses=tuple(guess for guess in table.guesses if not is_undone(guess)))
