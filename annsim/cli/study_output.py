"""What the study commands share: running a study, and printing and saving its results."""

import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from annsim.cli.options import (
    AsJson,
    Force,
    Output,
    parse_settings,
    project_output,
    table_output,
)
from annsim.cli.printing import print_json, print_table, put_rows, save_project, say
from annsim.i18n import _
from annsim.interrupts import INTERRUPTED

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from annsim.project.values.study import Study


Scheduler = Annotated[
    str | None,
    Parameter(help="Run on the Dask cluster at this address. The project's data is sent there."),
]


@Parameter(name="*", group="Results")
@dataclass(frozen=True)
class ResultOptions:
    """The options that say where the results of a study go."""

    output: Output = None
    "A project file to write, with the study in it."
    table: Path | None = None
    "A .csv or .xlsx file to write the table to, at full precision."
    force: Force = False
    as_json: AsJson = False


ONLY_PRINT = ResultOptions()


def _executor(scheduler: str | None) -> "AbstractContextManager[Executor | None]":
    from annsim.studies.runner.pool import cluster

    return cluster(scheduler) if scheduler else nullcontext()


def run_and_report(
    kind: str,
    path: Path,
    variable: str | None,
    results: ResultOptions,
    recipe_settings: list[str] | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> int:
    """Run a study of the project at `path`, print and save its results, and return the status.

    `recipe_settings` change the project first. `options` are the fields of the study's
    specification.
    """
    from annsim.project.edits.setup import with_recipe_settings
    from annsim.project.lessons.catalogue import load
    from annsim.project.values.study_specs import spec_of
    from annsim.studies.run import run_study, with_study

    project_file = project_output(results.output, results.force, continues=path)
    table_file = table_output(results.table, results.force, path, results.output)
    spec = spec_of(kind, **options)
    project = with_recipe_settings(load(path, variable), parse_settings(recipe_settings))
    with _executor(scheduler) as executor:
        study = run_study(project, spec, executor, _show_progress if sys.stderr.isatty() else None)
    if sys.stderr.isatty():
        print("\r" + " " * 60, end="\r", file=sys.stderr)
    if not study.is_complete:
        message = _("Stopped after {finished:,} of {planned:,} runs, which are kept.")
        say(message.format(finished=study.finished, planned=study.planned))
        if study.finished and results.output is not None:
            message = _("To resume it, run the same study on {file}.")
            say(message.format(file=results.output.name))
    with ExitStack() as saves:  # the files are written even if printing, or the other, fails
        if project_file is not None:
            saves.callback(save_project, with_study(project, study), project_file)
        if table_file is not None:
            saves.callback(put_rows, study.results.cells(), table_file)
        _report(study, results.as_json)
    return 0 if study.is_complete else INTERRUPTED


def _show_progress(so_far: "Study") -> None:
    message = _("{finished:,} of {planned:,} runs have finished.")
    print(
        "\r" + message.format(finished=so_far.finished, planned=so_far.planned),
        end="",
        file=sys.stderr,
    )


def _report(study: "Study", as_json: bool) -> None:
    results = study.results
    if as_json:
        summary = results.model_dump(include={"title", "findings", "method", "best"})
        counts = {"finished": study.finished, "planned": study.planned}
        table = _race_as_json(study) if study.entrants else {"table": results.records()}
        pooled = {"pooled": results.pooled} if study.spec.kind == "crossval" else {}
        print_json({"study": study.spec.model_dump(), **summary, **counts, **pooled, **table})
    elif study.finished or study.entrants:  # a race also shows how far its unfinished runs got
        headings, *rows = results.texts()
        if results.pooled:  # the findings give the pooled scores, which come first
            print(*results.findings, "", sep="\n")
        print_table(headings, rows)
        print("", *(() if results.pooled else results.findings), results.method, sep="\n")


def _race_as_json(race: "Study") -> dict[str, Any]:
    """A race's error measure and its table, in which each run also has its rule and settings."""
    from annsim.project.values.recipe import recipe_name

    runs = [
        record | {"rule": recipe_name(entrant.recipe), "settings": entrant.recipe[-1].settings()}
        for record, entrant in zip(race.results.records(), race.entrants, strict=True)
    ]
    return {"measure": race.entrants[0].recipe[-1].rule.measure.name, "runs": runs, "table": runs}
