"""The command `control`: controllers on a bench, beside a well-tuned PID."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from annsim.cli.options import (
    DIVERGED,
    AsJson,
    Force,
    Output,
    Repeated,
    parse_settings,
    project_output,
    table_output,
)
from annsim.cli.printing import print_json, print_table, put_rows, save_project, say
from annsim.errors import InputError
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.project.project import Project
    from annsim.studies.control_race import ControlRace


def control(
    bench: str | None = None,
    /,
    *,
    controller: Repeated = None,
    settings: Annotated[list[str] | None, Parameter(name="--set", negative="")] = None,
    seed: int | None = None,
    trace: Path | None = None,
    output: Output = None,
    force: Force = False,
    show_list: Annotated[bool, Parameter(name="--list", negative="")] = False,
    as_json: AsJson = False,
) -> int:
    """Close the loop on a plant, and judge the controller beside a well-tuned PID.

    Parameters
    ----------
    bench
        A preset, a bench file, a control project, or the project of a plant's model.
    controller
        The controller; by default the project's own, or neuron_pid. Repeat it for a race.
    settings
        A setting as NAME=VALUE: epochs, the start gains kp, ki and kd, or one of a controller's
        own. May be repeated.
    seed
        The random seed for the noise and the start weights; by default the project's, or 1.
    trace
        A .csv or .xlsx file for every step of the first controller's last trial.
    output
        The project file to write, with the first controller.
    show_list
        List the presets and the controllers.
    """
    from annsim.studies.bench_sources import open_bench
    from annsim.studies.control_race import race_controllers

    if show_list:
        _print_choices(as_json)
        return 0
    if bench is None:
        raise InputError(_("Name a bench; `annsim control --list` shows the presets."))
    project_file = project_output(output, force, Path(bench))
    trace_file = table_output(trace, force, Path(bench), output)
    project = open_bench(bench)
    race = race_controllers(project, controller or (), parse_settings(settings), seed=seed)
    first = race.entrants[0].trace
    if project_file is not None:
        save_project(race.projects[0], project_file)
    if trace_file is not None:
        columns = first.columns()
        steps = zip(*(signal.tolist() for signal in columns.values()), strict=True)
        put_rows([list(columns), *steps], trace_file)
    print_race(race, as_json)
    return DIVERGED if len(race.entrants) == 1 and first.has_diverged else 0


def print_trial(project: "Project", as_json: bool) -> None:
    """Print a control project's latest trial, as a race of its one controller."""
    from annsim.studies.control_race import ControlRace

    print_race(ControlRace.of(project), as_json)


def print_race(race: "ControlRace", as_json: bool) -> None:
    """Print the bench, the verdict and the scores, and say any warnings."""
    from annsim.analysis.families import control_tables as tables

    for warning in race.warnings:
        say(warning)
    if as_json:
        print_json(race.as_json())
        return
    bench = race.pids.pid.trace.bench
    print(tables.plant_sentence(bench), *tables.trial_sentences(bench), sep="\n")
    if verdict := race.verdict:
        print(f"\n{verdict}")
    shown = [(_("Scores"), tables.results_table(race.distinct_results))]
    shown.append((_("Gains at the end"), tables.gains_table(race.distinct_results)))
    if len(race.entrants) == 1:
        shown.append((_("Jumps of the reference"), tables.jumps_table(race.entrants[0])))
    for title, table in shown:
        if table.rows:
            print(f"\n{title}")
            print_table(*table)


def _print_choices(as_json: bool) -> None:
    from annsim.bench.presets import PRESETS
    from annsim.project.templates.control import CONTROLLERS

    presets, controllers = (
        [
            {"name": name, "title": _(it.title), "summary": _(it.summary)}
            for name, it in known.items()
        ]
        for known in (PRESETS, CONTROLLERS)
    )
    if as_json:
        print_json({"presets": presets, "controllers": controllers})
        return
    for heading, listed in ((_("Presets"), presets), (_("Controllers"), controllers)):
        print(heading)
        for each in listed:
            text = _("{title}. {caption}").format(title=each["title"], caption=each["summary"])
            print(f"  {each['name']:16}{text}")
