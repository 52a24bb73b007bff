"""The commands that make a model: `fit` and `train`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from annsim.cli.control import print_trial
from annsim.cli.model_summary import print_model_summary
from annsim.cli.options import (
    AS_GUESSED,
    DIVERGED,
    AsJson,
    Force,
    Output,
    ReadingOptions,
    Repeated,
    Settings,
    Variable,
    parse_settings,
    parse_sizes,
    project_output,
)
from annsim.cli.printing import save_project, say
from annsim.cli.table_options import NO_TABLE_OPTIONS, TableOptions, check_lines
from annsim.errors import InputError
from annsim.i18n import _
from annsim.interrupts import INTERRUPTED
from annsim.outputs import OutputFile

if TYPE_CHECKING:
    from annsim.project.project import Project

CrossValidate = Annotated[
    bool,
    Parameter(
        negative="",
        help="Score your own network on folds, beside the mean and a linear model.",
    ),
]
Textbook = Annotated[
    bool,
    Parameter(
        negative="",
        help="Agree with a hand calculation: no scaling or split, rows in order, ½Σe².",
    ),
]


def fit(
    data: Path,
    /,
    *,
    output: Output = None,
    force: Force = False,
    small: Annotated[bool, Parameter(negative="")] = False,
    model: str | None = None,
    hidden: str | None = None,
    rule: str | None = None,
    recipe: Path | None = None,
    textbook: Textbook = False,
    cross_validate: CrossValidate = False,
    topology: Literal["line", "ring", "square", "hexagonal"] | None = None,
    split: str | None = None,
    separate_repeats: Annotated[bool, Parameter(negative="")] = False,
    template: str | None = None,
    class_weight: Repeated = None,
    threshold: str | None = None,
    seed: int = 1,
    settings: Settings = None,
    table_options: TableOptions = NO_TABLE_OPTIONS,
    reading: ReadingOptions = AS_GUESSED,
    as_json: AsJson = False,
) -> int:
    """Build a model for a table, train it and score it.

    Unless you name a size, a rule or a setting, several models are compared on the same folds.

    Parameters
    ----------
    data
        A CSV, text or Excel file.
    output
        The project file to write.
    small
        Deliver the smallest network that is about as good, with its equation.
    model
        The row of the table of models to deliver, such as linear, or best for the best network
        with hidden neurons.
    hidden
        The sizes of the hidden layers, such as 10,5; 0 for none. For a rule that needs no
        target, the number of neurons, or a map's rows and columns.
    rule
        The learning rule; `annsim rules` lists them. Join stages with +, as in ga+trainlm.
    recipe
        A MATLAB script, whose constructor and net.x = constant lines give the network, the rule,
        the settings and the split. It is not run.
    topology
        Which neurons of a map are neighbours.
    split
        The training, validation and test shares; from 50 rows on, by default 70/15/15, but
        the automatic fit needs none. Or a column that marks your own test rows.
    separate_repeats
        Let rows with the same inputs fall on both sides of a split.
    template
        The kind of network, such as elman. By default it follows from the rule.
    class_weight
        How much it matters to find a class, as LABEL=WEIGHT; may be repeated. Or the word balanced.
        It changes which class is answered, and not the probabilities.
    threshold
        For two classes, the probability above which the rarer is answered; or LABEL=0.3.
    seed
        The random seed for the split and the start weights.
    """
    from annsim.analysis.table_checks import table_checks
    from annsim.data.adapting import as_set_up
    from annsim.data.readers.read import read_table
    from annsim.project.edits import setup
    from annsim.studies.fitting.fit import build, build_from_script, is_automatic
    from annsim.studies.fitting.set_up import is_shares

    project_file = project_output(output, force, data, reading.targets, table_options.test, recipe)
    table = read_table(data, **vars(reading.reading()))
    choices: dict[str, Any] = {
        **vars(table_options),
        "separate_repeats": separate_repeats,
        "hidden": parse_sizes(hidden),
        "rule": rule or None,
        "topology": topology,
        "textbook": textbook,
        "split": split,
        "template": template or None,
        "seed": seed,
        "class_weight": _class_weights(class_weight),
        "threshold": _by_label([threshold]) if threshold and "=" in threshold else threshold,
    }
    target = choices.pop("target")
    is_open = is_automatic(choices | {"settings": settings, "recipe": recipe}, small)
    if model and not is_open:
        raise InputError(_("Only the automatic fit has rows to choose from; leave --model out."))
    if recipe is None:
        project = build(table, target, for_folds=cross_validate and not is_open, **choices)
    else:
        applied = build_from_script(table, target, recipe, **choices)
        project = applied.project
        for sentence in applied.account():
            say(sentence)
    prepared = as_set_up(project.dataset) if is_open else project.dataset
    checks = check_lines(table_checks(prepared.table, prepared.split), prepared.table)
    for sentence in [*prepared.table.notes, *prepared.summary(), *checks]:
        say(sentence)
    _warn_if_not_kept(project_file)
    if is_open:
        try:
            project = _fit_automatically(project, small, is_shares(split or ""))
        except KeyboardInterrupt:
            return INTERRUPTED
        chosen = project.with_model(model) if model else project
        return _save_and_report(chosen, project_file, as_json)
    return _train_and_report(
        setup.with_recipe_settings(project, parse_settings(settings)),
        project_file,
        as_json,
        cross_validate,
    )


def _warn_if_not_kept(output: OutputFile | None) -> None:
    if output is None:
        say(_("Nothing will be saved; name a file with -o to keep the result."))


def _class_weights(texts: list[str] | None) -> dict[str, str] | str | None:
    return "balanced" if texts == ["balanced"] else _by_label(texts) if texts else None


def _by_label(assignments: list[str]) -> dict[str, str]:
    """LABEL=NUMBER texts as a dictionary. A label may itself hold an equals sign."""
    parts = [text.rpartition("=") for text in assignments]
    if not all(label for label, _equals, _number in parts):
        raise InputError(_("Give class weights as LABEL=WEIGHT, or as the word balanced."))
    return {label.strip(): number for label, _equals, number in parts}


def _fit_automatically(project: "Project", small: bool, keeps_split: bool) -> "Project":
    """Run the automatic fit, and show in a terminal how far it has got."""
    from annsim.studies.fitting.automatic import FitProgress, automatic_fit

    def show(progress: FitProgress) -> None:
        line = _("Fitting model {number} of {count}…")
        text = line.format(number=len(progress.table.models) + 1, count=progress.n_planned)
        if sys.stderr.isatty():
            print(text, end="\r", file=sys.stderr)

    return automatic_fit(project, small=small, keeps_split=keeps_split, on_progress=show)


def train(
    project: Path,
    data: Path | None = None,
    /,
    *,
    output: Output = None,
    force: Force = False,
    variable: Variable = None,
    rule: str | None = None,
    textbook: Textbook = False,
    cross_validate: CrossValidate = False,
    settings: Settings = None,
    reading: ReadingOptions = AS_GUESSED,
    as_json: AsJson = False,
) -> int:
    """Continue training a project from its saved state. Raise its limit with --set epochs=N.

    Parameters
    ----------
    project
        A project file, a lesson's id, or a network in a MATLAB .mat file.
    data
        For a network from MATLAB, the rows to train on: its inputs, and then its targets.
    output
        The project file to write. Without it nothing is saved.
    rule
        Carry on from the same weights with another rule, or with stages such as ga+trainlm.
    """
    from annsim.data.readers.read import read_table
    from annsim.project.edits import setup
    from annsim.project.lessons.catalogue import load
    from annsim.project.matlab.new_data import with_rows
    from annsim.project.suitability import with_chosen_recipe

    project_file = project_output(output, force, data, reading.targets, continues=project)
    opened = load(project, variable)
    if data is not None:
        opened = with_rows(opened, read_table(data, **vars(reading.reading())))
        for sentence in [*opened.dataset.table.notes, *opened.dataset.summary()]:
            say(sentence)
    opened = with_chosen_recipe(opened, rule) if rule else opened
    opened = opened.with_textbook() if textbook else opened
    opened = setup.with_recipe_settings(opened, parse_settings(settings))
    _warn_if_not_kept(project_file)
    return _train_and_report(opened, project_file, as_json, cross_validate)


def _train_and_report(
    project: "Project", output: OutputFile | None, as_json: bool, cross_validate: bool = False
) -> int:
    """Train a project, save it, print its scores, and return the exit status."""
    from annsim.studies.fitting.choosing import with_own_model

    trained = train_until_interrupted(project, output)
    if trained.run is None or trained is project:  # it was interrupted before its first step
        return INTERRUPTED
    if cross_validate and trained.run.stopped_by not in ("diverged", "paused"):
        try:
            trained = with_own_model(trained)
        except (InputError, KeyboardInterrupt):  # the training itself must not be lost
            _save_and_report(trained, output, as_json)
            raise
    return _save_and_report(trained, output, as_json)


def _save_and_report(trained: "Project", output: OutputFile | None, as_json: bool) -> int:
    """Save a trained project, print its scores, and return the exit status."""
    run = trained.run
    assert run is not None
    if output is not None:
        save_project(trained, output)
    reports = {"model": print_model_summary, "controller": print_trial}
    reports[trained.stage.rule.problem.product](trained, as_json)
    return {"diverged": DIVERGED, "paused": INTERRUPTED}.get(run.stopped_by, 0)


def train_until_interrupted(project: "Project", output: OutputFile | None) -> "Project":
    """Train a project, showing its progress, and return it as it stands at the end or at Ctrl-C.

    It is also saved to `output` at each pause that `pause_every` asks for.
    """
    from annsim.project.runs import trainer
    from annsim.project.runs.precompile import second_core_compiling

    latest = project

    def show(snapshot: "Project") -> None:
        nonlocal latest
        latest = snapshot
        assert snapshot.run is not None
        line = _("epoch {epoch:,}  error {error:.6g}")
        text = line.format(epoch=snapshot.epoch, error=snapshot.run.error)
        if snapshot.is_at_pause:  # the window would wait here; a command reports and goes on
            say(text)
            if output is not None:
                save_project(snapshot, output, is_quiet=True)
        elif sys.stderr.isatty():
            print(f"{'' if snapshot.run.is_finished else text:60}", end="\r", file=sys.stderr)

    try:
        with second_core_compiling():
            return trainer.train(project, show)
    except KeyboardInterrupt:
        return latest
