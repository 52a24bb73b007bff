"""The commands `inspect`, which shows how a file is read, and `rules`, which lists the rules."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from annsim.cli.matlab import network_reports
from annsim.cli.options import AS_GUESSED, AsJson, ReadingOptions
from annsim.cli.printing import print_json, print_table
from annsim.cli.table_options import NO_TABLE_OPTIONS, TableOptions, check_lines
from annsim.data.missing_notes import gap_counts
from annsim.errors import InputError
from annsim.i18n import N_, _

# The keys and values of --json, marked so that the table can show them in the user's language.
WORDS = (
    *(N_("name"), N_("kind"), N_("role"), N_("missing")),
    *(N_("lowest"), N_("mean"), N_("highest"), N_("classes")),
    *(N_("number"), N_("category"), N_("input"), N_("target"), N_("ignored")),
    *(N_("group"), N_("split")),
)


def inspect(
    data: Path,
    /,
    *,
    table_options: TableOptions = NO_TABLE_OPTIONS,
    reading: ReadingOptions = AS_GUESSED,
    as_json: AsJson = False,
) -> None:
    """Show how a data file is read, and what in it should be checked.

    Parameters
    ----------
    data
        A text file, a workbook or a .mat file. Of a network from MATLAB, it shows what it is and
        what was saved beside it.
    """
    from annsim.project.matlab.saved_file import SavedFile

    networks = []
    if data.suffix.lower() == ".mat":
        with suppress(InputError):  # reading it as data will say what is wrong
            networks = network_reports(SavedFile.open(data))
    for each in () if as_json else networks:
        print(f"{each['variable']}: {each['description']}", *each.get("notes", ()), sep="\n  ")
    said = {"networks": networks} if networks else {}
    try:
        _inspect_table(data, table_options, reading, as_json, said)
    except InputError:
        if not networks or reading != AS_GUESSED or table_options != NO_TABLE_OPTIONS:
            raise
        if as_json:
            print_json(said)


def _inspect_table(
    data: Path,
    table_options: TableOptions,
    reading: ReadingOptions,
    as_json: bool,
    more_json: dict[str, Any],
) -> None:
    from annsim.analysis.table_checks import table_checks
    from annsim.data.readers.read import read
    from annsim.data.readers.source import DataFile
    from annsim.studies.fitting.set_up import set_up

    source = DataFile.open(data)
    found = read(source, reading.reading())
    table = set_up(found.table, **vars(table_options))
    notes, checks = [*table.notes, *gap_counts(table)], table_checks(table)
    columns = []
    for column in table.columns:
        present = column.values[~column.missing]
        is_numeric = present.size > 0 and not column.is_text
        columns.append(
            {
                "name": column.name,
                "kind": column.kind,
                "role": column.role,
                "missing": int(column.missing.sum()),
                "lowest": float(present.min()) if is_numeric else None,
                "mean": float((present / present.size).sum()) if is_numeric else None,
                "highest": float(present.max()) if is_numeric else None,
                "classes": len(column.labels) if column.is_text else None,
            }
        )
    if as_json:
        used = {choice: getattr(found.reading, choice) for choice in source.choices}
        how = {"reading": used, "sheets": source.sheets}
        notes += [guess.sentence for guess in table.guesses]
        said = {"notes": notes, "checks": [check.as_json() for check in checks]}
        print_json({"rows": table.n_rows, "columns": columns} | said | how | more_json)
        return
    print(_("{rows:,} rows, {columns:,} columns").format(rows=table.n_rows, columns=len(columns)))
    worded = [each | {key: _(str(each[key])) for key in ("kind", "role")} for each in columns]
    print_table([_(key) for key in columns[0]], [list(each.values()) for each in worded])
    for note in [*notes, *check_lines(checks, table)]:
        print(note)


def rules(*, as_json: AsJson = False) -> None:
    """List the learning rules, with their settings and defaults."""
    from annsim.project.values.recipe import Stage
    from annsim.rules.registry import RULES

    stages = {name: Stage.of(name) for name in RULES}
    if as_json:
        listed = [
            {
                "name": name,
                "title": _(stage.rule.title),
                "family": _(stage.rule.family),
                "summary": _(stage.rule.summary),
                "settings": stage.settings(),
            }
            for name, stage in stages.items()
        ]
        print_json({"rules": listed})
        return
    for name, stage in stages.items():
        print(
            f"{name}: "
            + _("{title}. {caption}").format(
                title=_(stage.rule.title), caption=_(stage.rule.summary)
            )
        )
        print("    " + " ".join(f"{key}={value}" for key, value in stage.settings().items()))
        if name == Stage.default().rule.name:
            note = _(
                "In the window, a new project starts with mu={mu:g} and max_fail={max_fail}. "
                "A BP template also has that mu where there are validation rows."
            )
            print("    " + note.format_map(Stage.default().settings()))
