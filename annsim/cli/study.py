"""The `annsim study` commands, which train a project many times or analyse its model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

from annsim.cli.options import Repeated, Settings, Variable, parse_settings
from annsim.cli.study_output import ONLY_PRINT, ResultOptions, Scheduler, run_and_report
from annsim.errors import InputError
from annsim.i18n import _

study = App(name="study", help="Train a project many times, or analyse its model.")


@study.command
def sweep(
    project: Path,
    /,
    *,
    vary: str = "hidden",
    judge: Literal["auto", "validation", "folds", "training"] = "auto",
    folds: int | None = None,
    repeats: Annotated[int, Parameter(show_default=False)] = 0,
    settings: Settings = None,
    scheduler: Scheduler = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Try several values of the hidden size, or of any setting.

    Parameters
    ----------
    project
        A project file.
    vary
        What to vary, and its values: hidden=2:2:20, lr=0.01,0.1, layers=0,1,2, start=small,initnw,
        activation=tansig,logsig or rule=trainlm,adam. A name alone tries some usual values.
    judge
        The rows that score each run. By default folds, or for a problem like XOR the training rows.
    folds
        Judge by cross-validation with this many folds.
    repeats
        The number of runs for each value, from different start weights. By default 1 when judged on
        folds, 5 on validation rows and 20 on training rows.
    """
    setting, _equals, values = vary.partition("=")
    options: dict[str, Any] = {"setting": setting.strip(), "values": values, "repeats": repeats}
    options["judge"] = "folds" if folds is not None and judge == "auto" else judge
    options |= {} if folds is None else {"folds": folds}
    return run_and_report("sweep", project, variable, results, settings, scheduler, **options)


@study.command
def crossval(
    project: Path,
    /,
    *,
    folds: int = 5,
    repeats: int = 1,
    settings: Settings = None,
    scheduler: Scheduler = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Score the project's recipe by k-fold cross-validation.

    Parameters
    ----------
    project
        A project file.
    folds
        The number of folds that the rows are split into. Test rows are left out.
    repeats
        The number of times to repeat the cross-validation, each with different folds.
    """
    options = {"folds": folds, "repeats": repeats}
    return run_and_report("crossval", project, variable, results, settings, scheduler, **options)


@study.command
def compare(
    project: Path,
    /,
    *,
    method: Repeated = None,
    hidden: str = "",
    folds: int = 5,
    repeats: int = 1,
    settings: Settings = None,
    scheduler: Scheduler = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Score BP, GA-BP, PSO-BP, RBF, plain restarts and a linear model on the same folds.

    Parameters
    ----------
    project
        A project file.
    method
        One of own, linear, bp, restarts, ga-bp, pso-bp and rbf. May be repeated. By default all.
    hidden
        The hidden sizes of the BP networks, such as 8 or 10x5. By default they are taken from the
        project.
    folds
        The number of folds that the rows are split into. Test rows are left out.
    repeats
        The number of times to repeat the cross-validation, each with different folds.
    """
    options: dict[str, Any] = {"hidden": hidden, "folds": folds, "repeats": repeats}
    if method:
        options["methods"] = tuple(name.strip() for name in ",".join(method).lower().split(","))
    return run_and_report("compare", project, variable, results, settings, scheduler, **options)


@study.command
def importance(
    project: Path,
    /,
    *,
    networks: int = 5,
    settings: Settings = None,
    scheduler: Scheduler = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Find which inputs matter on held-out rows, beside Garson and the mean impact value.

    Parameters
    ----------
    project
        A project file.
    networks
        The number of networks to train for Garson's method and the mean impact value. 1 uses the
        project's present model.
    """
    return run_and_report(
        "importance", project, variable, results, settings, scheduler, networks=networks
    )


@study.command
def response(
    project: Path,
    /,
    *,
    vary: Repeated = None,
    fix: Repeated = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Tabulate what the model predicts as its inputs move, in the data's units.

    Parameters
    ----------
    project
        A project file.
    vary
        An input to move. Two give a surface. By default each input in turn.
    fix
        An input's value while others move, as NAME=VALUE. May be repeated. By default its median.
    """
    if len(vary or ()) > 2:
        raise InputError(_("At most two inputs can move together."))
    across, up = [*(vary or []), "", ""][:2]
    return run_and_report(
        "response", project, variable, results, across=across, up=up, fixed=_by_column(fix)
    )


@study.command(alias="optimize")
def optimise(
    project: Path,
    /,
    *,
    target: str = "",
    aim: str = "max",
    bound: Repeated = None,
    fix: Repeated = None,
    sums: Annotated[Repeated, Parameter(name="--sum")] = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Search for the inputs that give the best output.

    Parameters
    ----------
    project
        A project file.
    target
        The output to optimise, or TARGET=CLASS for a class. By default the first output.
    aim
        max, min, or a value to come close to.
    bound
        The limits of an input or of another output, as NAME=LOW:HIGH, where one end may be left
        out. May be repeated. By default an input keeps to its training range.
    fix
        An input to hold at one value, as NAME=VALUE. May be repeated.
    sums
        Inputs that must add up to a total, as the parts of a mixture do: "a+b+c=100". May be
        repeated. A total that holds throughout the data is kept without this.
    """
    options: dict[str, Any] = {"target": target, "fixed": _by_column(fix), "bounds": {}}
    options["sum"] = "; ".join(sums or ())
    options |= {"aim": aim} if aim in ("max", "min") else {"aim": "value", "value": aim}
    for name, ends in _by_column(bound).items():
        if ends.count(":") != 1:
            raise InputError(_("Write bounds as NAME=LOW:HIGH, such as water=150:200."))
        options["bounds"][name] = [end.strip() or None for end in ends.split(":")]
    return run_and_report("optimise", project, variable, results, **options)


def _by_column(assignments: list[str] | None) -> dict[str, str]:
    """NAME=VALUE texts as a dictionary. A column's name may itself hold an equals sign."""
    parts = [text.rpartition("=") for text in assignments or ()]
    if not all(name for name, _equals, _value in parts):
        raise InputError(_("Give an input as NAME=VALUE, such as age=28."))
    return {name.strip(): value.strip() for name, _equals, value in parts}


@study.command
def race(
    project: Path,
    /,
    *,
    rule: Repeated = None,
    vary: Repeated = None,
    settings: Settings = None,
    scheduler: Scheduler = None,
    variable: Variable = None,
    results: ResultOptions = ONLY_PRINT,
) -> int:
    """Train several rules, or several values of a setting, from the same start weights.

    Parameters
    ----------
    project
        A project file.
    rule
        A rule to race, or stages such as ga+trainlm. May be repeated. By default a few common
        rules.
    vary
        A setting and the values to try, such as lr=0.01,0.1. May be repeated.
    """
    options: dict[str, Any] = {"rules": tuple(rule or ()), "vary": parse_settings(vary)}
    options["settings"] = parse_settings(settings)  # for the entrants, and not for the project
    return run_and_report("race", project, variable, results, scheduler=scheduler, **options)
