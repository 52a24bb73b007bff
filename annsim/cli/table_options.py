"""The options that give a table its roles and steps, and the printing of its checks."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.data.checks.check import Check, Remedy
    from annsim.data.table import Table

Many = Annotated[tuple[str, ...], Parameter(negative="")]
ROLE_OPTIONS = {"ignored": "ignore"}  # any other role's option has the role's name
READING_OPTIONS = {"numbers": "number", "categories": "category"}
LONGEST_FIX = 120


@Parameter(name="*", group="Roles and steps")
@dataclass(frozen=True)
class TableOptions:
    """The roles of a table's columns, and the steps that are laid over its cells."""

    target: Many = ()
    "The column to predict, or to label clusters with; by default the last. May be repeated."
    ignore: Many = ()
    "A column to leave out. May be repeated."
    inputs: Annotated[Many, Parameter(name="--input")] = ()
    "A column to use although it looks like an id or a name. May be repeated."
    group: Many = ()
    "A column, such as the subject or batch, whose rows are held out together."
    task: Literal["regression", "classification"] | None = None
    "Whether the targets are quantities or classes; by default their values decide."
    test: Path | None = None
    "A second file that holds your own test rows."
    correct: Many = ()
    "Another value for a cell, as ROW:COLUMN=VALUE. Rows count from 1. May be repeated."
    missing: Many = ()
    "A number that means missing, as COLUMN=-999, or for every column alone. May be repeated."
    derive: Many = ()
    "A new column, as NAME=FORMULA, such as ratio=water/cement. May be repeated."
    exclude: Many = ()
    "Rows to leave out, such as 14,20-22, or a condition such as age>90. May be repeated."
    transform: Many = ()
    """A function for a column, as COLUMN=log, log1p or sqrt. May be repeated. none keeps a series
    on its own scale."""
    lags: Many = ()
    """Take the rows as time steps. auto finds the lags, as is done unasked for dates and values;
    none prevents that. N gives the last N values of every input and target, and no present ones;
    COLUMN=3,4,5 those of one column, where 0 is the present. May be repeated."""
    horizon: int | None = None
    "How many steps ahead the models of a sequence are judged; by default a season or two."
    season: Many = ()
    """A season to take out, as 12 or COLUMN=12; x12 if it grows with the series; or none. May be
    repeated. By default it is found."""
    differences: Many = ()
    """A column whose changes from step to step are learned, and not its values; or none. May be
    repeated. By default back-tests decide."""


NO_TABLE_OPTIONS = TableOptions()


def check_lines(checks: "list[Check]", table: "Table") -> list[str]:
    """A line for each check, with the options that carry out its first fix.

    Options count rows as the file does, also if the table has been turned round.
    """
    lines, in_file = [], dict(enumerate(range(table.n_rows)[::-1])) if table.is_reversed else {}
    for check in checks:
        line = (_("Note: {sentence}") if check.is_handled else _("Check: {sentence}")).format(
            sentence=check.sentence
        )
        for remedy in (check.moved(in_file) if in_file else check).remedies[:1]:
            if 0 < len(options := remedy_options(remedy)) <= LONGEST_FIX:
                line += "\n  " + _("{fix}: {options}").format(fix=remedy.label, options=options)
        lines.append(line)
    return lines


def remedy_options(remedy: "Remedy") -> str:
    """The command-line options that do what a remedy's button does."""
    from annsim.data.steps.typed import as_options

    options: list[tuple[str, Any]] = [pair for step in remedy.steps for pair in as_options(step)]
    options += [(ROLE_OPTIONS.get(role, role), name) for name, role in remedy.roles.items()]
    options += [("lags", remedy.lags or False)]
    options += [("separate-repeats", bool(remedy.separates_repeats))]
    for name, value in remedy.reading.items():
        option = READING_OPTIONS.get(name, name.replace("_", "-"))
        options += [(option, each) for each in (value if isinstance(value, tuple) else [value])]
    return " ".join(_option(name, value) for name, value in options if value is not False)


def _option(name: str, value: object) -> str:
    """An option with its value, in the double quotes that every shell knows if it needs them."""
    if value is True:
        return f"--{name}"
    text = str(value)
    return f"--{name} {text}" if re.fullmatch(r"\w[\w.:,=+-]*", text) else f'--{name} "{text}"'
