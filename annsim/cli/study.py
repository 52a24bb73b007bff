"""The commands that train one project many times: `annsim study ...`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import App

from annsim.cli.modelling import INTERRUPTED
from annsim.cli.options import AsJson, Output, Repeated, Settings, check_output, parse_settings
from annsim.cli.printing import print_json, print_table, say
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.project.project import Project

study = App(name="study", help="Train a project many times, and compare the runs.")


@study.command
def race(
    project: Path,
    /,
    *,
    rule: Repeated = None,
    vary: Repeated = None,
    settings: Settings = None,
    output: Output = None,
    as_json: AsJson = False,
) -> int:
    """Train several rules, or several values of a setting, from the same start weights.

    Parameters
    ----------
    project
        A project file.
    rule
        A rule to race, or stages such as ga+trainlm. May be repeated. By default a usual few.
    vary
        A setting and the values to try, such as lr=0.01,0.1. May be repeated.
    output
        A project file to write, with the results as past runs.
    """
    from annsim.project.course import load
    from annsim.studies import race as racing

    check_output(output)
    opened = load(project)
    values = {name: racing.listed(text) for name, text in parse_settings(vary).items()}
    field = racing.entrants(opened, rule or (), values, parse_settings(settings))
    say(_("Racing {count} runs…").format(count=len(field)))
    try:
        with racing.threads() as executor, closing(racing.race(field, executor)) as legs:
            for standing in legs:
                field = standing
    except KeyboardInterrupt:
        say(_("Stopped; these are the results so far."))
    if output is not None:
        racing.with_results(opened, field).save(output)
        say(_("Saved {file}.").format(file=output))
    _report_race(field, as_json)
    return 0 if all(map(racing.has_finished, field)) else INTERRUPTED


def _report_race(field: list["Project"], as_json: bool) -> None:
    from annsim.analysis.standings import headings, standings
    from annsim.project.recipe import recipe_name

    results, rule = standings(field), field[0].recipe[-1].rule
    if as_json:
        runs = [
            asdict(result)
            | {"rule": recipe_name(each.recipe), "settings": each.recipe[-1].settings()}
            for result, each in zip(results, field, strict=True)
        ]
        print_json({"measure": rule.measure, "runs": runs})
    else:
        rows = [(r.name, r.epochs, r.seconds, r.error, r.validation, r.stop_title) for r in results]
        print_table(headings(rule.measure_title), rows)
