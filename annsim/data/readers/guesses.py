"""The checks that say what was guessed in finding a file's table, each with a way to undo it."""

from collections.abc import Sequence

from annsim.data.checks.check import Check, Remedy
from annsim.data.steps.kinds import ExcludedRows
from annsim.i18n import _, ngettext, short_listing

BLOCKS = "blocks"  # the kind of check for which the window asks before it uses the table
MOST_REMEDIES = 4


def _reading(label: str, **options: bool | int | str) -> Remedy:
    return Remedy(label=label, reading=dict(options))


def _read_instead(ranges: Sequence[str]) -> list[Remedy]:
    label = _("Read {range}")
    return [_reading(label.format(range=each), range=each) for each in ranges[:MOST_REMEDIES]]


def chosen_block(chosen: str, others: Sequence[str], together: str | None) -> Check:
    """One of several tables was read. `together` is the range of them all, if they could be one."""
    sentence = _("There are several blocks of cells: {range} was read, and not {others} (--range).")
    remedies = _read_instead(others)
    if together:
        remedies.append(_reading(_("Read {range} as one").format(range=together), range=together))
    return Check(
        kind=BLOCKS,
        title=_("Several blocks"),
        sentence=sentence.format(range=chosen, others=short_listing(others)),
        remedies=tuple(remedies),
    )


def joined_parts(parts: Sequence[str]) -> Check:
    sentence = _("{ranges} were read as one table, across the empty cells between them (--range).")
    return Check(
        kind="joined",
        title=_("A gap in the table"),
        sentence=sentence.format(ranges=short_listing(parts)),
        remedies=tuple(_read_instead(parts)),
        is_handled=True,
    )


def skipped_notes(notes: Sequence[str], together: str | None) -> Check:
    """`together` is the range of the table and its notes, unless it would take in another table."""
    sentence = _("The cells in {ranges} were taken for notes, and skipped (--range).")
    return Check(
        kind="skipped_notes",
        title=_("Notes skipped"),
        sentence=sentence.format(ranges=short_listing(notes)),
        remedies=(_reading(_("Read them too"), range=together),) if together else (),
        is_handled=True,
    )


def skipped_totals(totals: str, together: str) -> Check:
    sentence = _("The cells in {range} were taken for totals or means, and skipped (--range).")
    return Check(
        kind="skipped_totals",
        title=_("Totals skipped"),
        sentence=sentence.format(range=totals),
        remedies=(_reading(_("Read them too"), range=together),),
        is_handled=True,
    )


def totals_in_range(totals: str, rest: str) -> Check:
    sentence = _("The cells in {range} look like totals or means, but are read as data (--range).")
    return Check(
        kind="totals_in_range",
        title=_("Totals among the data"),
        sentence=sentence.format(range=totals),
        remedies=tuple(_read_instead([rest])),
    )


def subtotals_in_range(totals: str, rows: Sequence[int]) -> Check:
    """Like `totals_in_range`, for totals that no other range would leave out."""
    exclusion = Remedy(label=_("Exclude these rows"), steps=(ExcludedRows(rows=tuple(rows)),))
    return totals_in_range(totals, "").but(rows=tuple(rows), remedies=(exclusion,))


def skipped_numbers(numbers: str, line: int) -> Check:
    sentence = _("The numbers in {range} stand above the names, and were skipped (--header).")
    return Check(
        kind="skipped_numbers",
        title=_("Numbers skipped"),
        sentence=sentence.format(range=numbers),
        remedies=(_reading(_("Take them for the names"), header=line),),
        is_handled=True,
    )


def numbers_as_names(names: str) -> Check:
    sentence = _("The numbers in {range} were taken for the names of the columns (--header).")
    return Check(
        kind="numbered_names",
        title=_("Numbers as names"),
        sentence=sentence.format(range=names),
        remedies=(_reading(_("Read them as data"), header=0),),
        is_handled=True,
    )


def short_lines(lines: Sequence[int], rows: Sequence[int]) -> Check:
    """Some `lines` of the file, which are these `rows` of the table, have too few cells."""
    sentence = ngettext(
        "Line {lines} ends early; its last cells count as missing, though another may be lost.",
        "Lines {lines} end early; their last cells count as missing, though others may be lost.",
        len(lines),
    )
    exclusion = ExcludedRows(rows=tuple(rows))
    return Check(
        kind="short_lines",
        title=_("Too few cells"),
        sentence=sentence.format(lines=short_listing(list(map(str, lines[:20])))),
        rows=tuple(rows),
        remedies=(Remedy(label=_("Exclude these rows"), steps=(exclusion,)),),
    )


def turned(undoing: bool) -> Check:
    """The file's columns were read as samples. `undoing` is the `transpose` that takes it back."""
    return Check(
        kind="turned",
        title=_("Rows and columns swapped"),
        sentence=_("Each column of the file was read as one sample."),
        remedies=(_reading(_("Swap them back"), transpose=undoing),),
        is_handled=True,
    )


def still_turned(guess: Check) -> Check:
    """A guess about a turned table, with remedies that keep it turned."""
    turn = {"transpose": True}
    remedies = (r.but(reading=r.reading | turn) if r.reading else r for r in guess.remedies)
    return guess.but(remedies=tuple(remedies))


def patterns_in_rows(name: str) -> Check:
    """A lone, tall P was read by its shape, and against the convention of MATLAB's toolbox."""
    sentence = _(
        "Each row of {name} was read as a sample, as it has more rows than columns; "
        "if each column is one, swap rows and columns (--transpose)."
    )
    return offer_to_turn(0, 0).but(sentence=sentence.format(name=name))


def offer_to_turn(n_rows: int, n_columns: int) -> Check:
    sentence = _(
        "There are {columns:,} columns but only {rows:,} rows; "
        "if each column is a sample, swap rows and columns (--transpose)."
    )
    return Check(
        kind="wide",
        title=_("Samples in columns?"),
        sentence=sentence.format(rows=n_rows, columns=n_columns),
        remedies=(_reading(_("Swap rows and columns"), transpose=True),),
    )


def rare_encoding(encoding: str) -> Check:
    sentence = _("The text was read as {encoding}; if it is garbled, choose another (--encoding).")
    return Check(
        kind="encoding",
        title=_("Encoding guessed"),
        sentence=sentence.format(encoding=encoding),
        remedies=(
            _reading(_("Read as Western text"), encoding="cp1252"),
            _reading(_("Read as GBK"), encoding="gb18030"),
        ),
        is_handled=True,
    )


def chosen_variables(used: Sequence[str], passed: Sequence[str], others: Sequence[str]) -> Check:
    """Some MATLAB variables were `passed` over. `others` are the sets that could be read."""
    sentence = _("The variables {used} were used, and not {others} (--sheet).")
    label = _("Read {names}")
    return Check(
        kind="variables",
        title=_("Variables passed over"),
        sentence=sentence.format(used=short_listing(used), others=short_listing(passed)),
        remedies=tuple(_reading(label.format(names=n), sheet=n) for n in others[:MOST_REMEDIES]),
        is_handled=True,
    )
