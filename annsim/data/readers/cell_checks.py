"""Says what was guessed in parsing a column's cells, as checks with the ways to overrule it."""

from collections.abc import Iterator, Sequence

from annsim.data.cells import Cells, DecimalMark, cell_text, limit_in, parse_numbers
from annsim.data.checks.check import Check, Remedy
from annsim.data.column import number_text
from annsim.data.parsing import ParsedColumn
from annsim.data.percentages import shifted
from annsim.data.readers.source import ReadOptions
from annsim.data.steps.kinds import Correction, ExcludedRows, row_listing
from annsim.data.units import without_unit
from annsim.i18n import _, joined, ngettext, short_listing

LONGEST_QUOTE, MOST_QUOTED = 40, 4


def cell_checks(parsed: ParsedColumn, cells: Cells, reading: ReadOptions) -> Iterator[Check]:
    """The checks of one column. `reading` holds the options that it was read with."""
    name = parsed.column.name
    if parsed.word_rows:
        yield _not_a_number(name, tuple(parsed.word_rows), cells, reading)
    if parsed.limit_rows:
        yield _limit(parsed, cells, reading)
    if parsed.other_mark_rows and reading.decimal and not parsed.converted_rows:
        yield _decimal_mark(parsed, cells, reading.decimal)
    if parsed.percent_rows:
        yield _percent_signs(parsed, cells)
    if parsed.converted_rows:
        yield _mixed_units(parsed, cells, reading)
    if parsed.merged:
        sentence = _("In column {name}, these spellings are taken as one category: {spellings}.")
        yield Check(
            kind="spellings",
            title=_("Spellings merged in {name}").format(name=name),
            sentence=sentence.format(name=name, spellings=_listed(parsed.merged, " = ")),
            columns=(name,),
            remedies=(
                Remedy(label=_("Keep them apart"), reading={"exact": (*reading.exact, name)}),
            ),
            is_handled=True,
        )
    if parsed.kept_apart:
        sentence = _("In column {name}, these differ only in case and are kept apart: {spellings}.")
        any_case = (*reading.any_case, name)
        yield Check(
            kind="spellings",
            title=_("Spellings kept apart in {name}").format(name=name),
            sentence=sentence.format(name=name, spellings=_listed(parsed.kept_apart, " ≠ ")),
            columns=(name,),
            remedies=(Remedy(label=_("Merge them"), reading={"any_case": any_case}),),
            is_handled=True,
        )


def _listed(groups: Sequence[Sequence[str]], sign: str) -> str:
    shown = [[text[:LONGEST_QUOTE] for text in group] for group in groups[: MOST_QUOTED + 1]]
    return short_listing([joined(group[:MOST_QUOTED], sign) for group in shown], MOST_QUOTED)


def _quoted(cells: Cells, rows: Sequence[int]) -> str:
    """The first few distinct cells of some rows."""
    texts = dict.fromkeys(" ".join(cell_text(cells[row]).split()) for row in rows)
    return short_listing([f"“{text[:LONGEST_QUOTE]}”" for text in texts], MOST_QUOTED)


def _correcting(
    label: str, name: str, rows: Sequence[int], cells: Sequence[float | None]
) -> Remedy:
    return Remedy(
        label=label, steps=(Correction(column=name, rows=tuple(rows), cells=tuple(cells)),)
    )


def _excluding(rows: tuple[int, ...]) -> Remedy:
    label = ngettext("Exclude the row", "Exclude the rows", len(rows))
    return Remedy(label=label, steps=(ExcludedRows(rows=rows),))


def _as_categories(name: str, reading: ReadOptions) -> Remedy:
    options = {
        "categories": (*reading.categories, name),
        "numbers": tuple(each for each in reading.numbers if each != name),
    }
    return Remedy(label=_("Read as categories"), reading=dict(options))


def _not_a_number(name: str, rows: tuple[int, ...], cells: Cells, reading: ReadOptions) -> Check:
    sentence = ngettext(
        "Column {name}: {words} in row {rows} is not a number, and counts as missing.",
        "Column {name}: {words} in rows {rows} are not numbers, and count as missing.",
        len(rows),
    )
    zeros = _correcting(_("Take as 0"), name, rows, [0.0] * len(rows))  # as for "not detected"
    return Check(
        kind="not_a_number",
        title=_("Words among the numbers of {name}").format(name=name),
        sentence=sentence.format(name=name, words=_quoted(cells, rows), rows=row_listing(rows)),
        columns=(name,),
        rows=rows,
        remedies=(_excluding(rows), zeros, _as_categories(name, reading)),
    )


def _limit(parsed: ParsedColumn, cells: Cells, reading: ReadOptions) -> Check:
    name, rows = parsed.column.name, tuple(parsed.limit_rows)
    sentence = ngettext(
        "Column {name}: {words} in row {rows} gives only a limit, which is taken as the value.",
        "Column {name}: {words} in rows {rows} give only limits, which are taken as the values.",
        len(rows),
    )
    remedies = [
        _correcting(_("Take as missing"), name, rows, [None] * len(rows)),
        _excluding(rows),
        _as_categories(name, reading),
    ]
    values = parsed.column.values
    if below := [r for r in rows if cell_text(cells[r])[0] in "<＜≤≦⩽" and values[r] > 0]:
        halves = (values[below] / 2).tolist()
        remedies.insert(0, _correcting(_("Take half the limit"), name, below, halves))
    return Check(
        kind="limit",
        title=_("Limits among the numbers of {name}").format(name=name),
        sentence=sentence.format(name=name, words=_quoted(cells, rows), rows=row_listing(rows)),
        columns=(name,),
        rows=rows,
        remedies=tuple(remedies),
    )


def _percent_signs(parsed: ParsedColumn, cells: Cells) -> Check:
    column, rows = parsed.column, list(parsed.percent_rows)
    others = shifted(column.values[rows], 2 if column.is_fraction else -2).tolist()
    sentence = _(
        "Only some cells of column {name} have a percent sign; to match the others, {cell} is "
        "read as {value}."
    )
    cell, value = cell_text(cells[rows[0]]), column.text_at(rows[0])
    label = _("Read it as {value}").format(value=number_text(others[0]))
    return Check(
        kind="percent_signs",
        title=_("Some percent signs in {name}").format(name=column.name),
        sentence=sentence.format(name=column.name, cell=cell, value=value),
        columns=(column.name,),
        remedies=(_correcting(label, column.name, rows, others),),
        is_handled=True,
    )


def _mixed_units(parsed: ParsedColumn, cells: Cells, reading: ReadOptions) -> Check:
    column, row = parsed.column, parsed.converted_rows[0]
    sentence = _("Column {name} has several units, so {cell} is read as {value} {unit}.")
    return Check(
        kind="mixed_units",
        title=_("Several units in {name}").format(name=column.name),
        sentence=sentence.format(
            name=column.name,
            cell=cell_text(cells[row]),
            value=column.text_at(row),
            unit=column.unit,
        ),
        columns=(column.name,),
        remedies=(_as_categories(column.name, reading),),
        is_handled=True,
    )


def _decimal_mark(parsed: ParsedColumn, cells: Cells, usual: DecimalMark) -> Check:
    column, rows = parsed.column, parsed.other_mark_rows
    bare, _unit = without_unit([cells[row] for row in rows], column.unit)
    as_usual = parse_numbers([limit_in(cell) or cell for cell in bare], usual).tolist()
    sentence = _(
        "Column {name} has another decimal mark than the rest of the file, so {cell} is read as "
        "{value}."
    )
    cell, value = cell_text(cells[rows[0]]), column.text_at(rows[0])
    return Check(
        kind="decimal_mark",
        title=_("Another decimal mark in {name}").format(name=column.name),
        sentence=sentence.format(name=column.name, cell=cell, value=value),
        columns=(column.name,),
        remedies=(_correcting(_("Use the file's decimal mark"), column.name, rows, as_usual),),
        is_handled=True,
    )
