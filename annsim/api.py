"""For Python users: functions such as `read_table`, and the bodies of `Project`'s methods.

They turn the notes that the window would show into Python warnings.
"""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annsim.analysis.scores.new_rows import score_any
from annsim.analysis.table_checks import table_checks
from annsim.data.checks.warning import warn_of
from annsim.data.readers import read
from annsim.data.readers.read import as_table
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.files import stamp_of
from annsim.i18n import _, listing, paragraph_of
from annsim.outputs import OutputFile
from annsim.project import file
from annsim.project.compared_models import current_table
from annsim.project.edits import class_weights, setup, textbook
from annsim.project.lessons import catalogue
from annsim.project.matlab import new_data
from annsim.project.matlab.saved_file import SavedFile
from annsim.project.matlab.workspace import NetworkWorkspace
from annsim.project.prediction.forecast import forecast as make_forecast
from annsim.project.prediction.new_rows import predict_any
from annsim.project.project import Project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.runs import trainer
from annsim.project.suitability import with_chosen_recipe
from annsim.studies.bench_sources import BenchSource, open_bench
from annsim.studies.control_race import race_controllers
from annsim.studies.fitting.choosing import with_model_chosen
from annsim.studies.fitting.set_up import set_up

MOST_NOTES = 5  # in one warning
CALLER = 4  # the user's line, counted up the stack from `_warn` through `Project`'s method

_loaded: dict[Path, str] = {}  # the files that the program has loaded, each with its stamp then


def load(path: str | PathLike[str], variable: str | None = None) -> Project:
    """Open a project file, a lesson by its id, or the network `variable` of a .mat file."""
    stamp = stamp_of(Path(path))
    project = catalogue.load(path, variable)
    _loaded[Path(path).resolve()] = stamp
    return project


def train(
    project: Project,
    rule: str | None,
    settings: Mapping[str, Any],
    on_progress: trainer.OnProgress | None,
) -> Project:
    if rule:
        project = with_chosen_recipe(project, rule)
    return trainer.train(setup.with_recipe_settings(project, settings), on_progress)


def with_rows(project: Project, data: Any) -> Project:
    return new_data.with_rows(project, as_table(data))


def import_matlab(
    path: str | PathLike[str],
    variable: str | None = None,
    *,
    data: str | None = None,
    input_scaling: str | None = None,
    output_scaling: str | None = None,
) -> Project:
    """A network from a .mat file, with what is named from its workspace, as by `annsim import`.

    `data` names the inputs and targets, as "P,T". The scalings name the settings with which the
    script scaled them, such as "ps".
    """
    workspace = NetworkWorkspace(SavedFile.open(Path(path)), variable)
    return workspace.opened_by_names(data, input_scaling, output_scaling)


def predict(project: Project, data: Any) -> np.ndarray:
    prediction = predict_any(project, data)
    _warn(prediction.notes)
    return prediction.as_array()


def predict_columns(project: Project, data: Any) -> dict[str, np.ndarray]:
    prediction = predict_any(project, data)
    in_remarks = {warning.note for warning in prediction.input_warnings}
    _warn([note for note in prediction.notes if note not in in_remarks])
    return prediction.as_columns()


def score(project: Project, data: Any) -> dict[str, dict[str, Any]]:
    """A model's scores, by target, on a path, a table or a data frame that has the targets.

    It warns of rows that the model learned from, and of rows beyond the data.
    """
    scored = score_any(project, data)
    _warn(scored.notes, CALLER - 1)
    return scored.metrics


def with_textbook(project: Project, is_on: bool) -> Project:
    return textbook.with_textbook(project, is_on)


def with_model(project: Project, key: str) -> Project:
    table = current_table(project)
    if table and table.model(key) is None:
        message = _("The table of models has no row {key}; its rows are {keys}.")
        raise InputError(message.format(key=key, keys=listing(m.key for m in table.models)))
    return with_model_chosen(project, key)


def with_class_weights(project: Project, target: str | None, weights: Any) -> Project:
    return class_weights.with_class_weights(project, target, weights)


def with_threshold(
    project: Project, target: str | None, label: str | float | None, threshold: float
) -> Project:
    return class_weights.with_threshold(project, target, label, threshold)


def forecast(project: Project, steps: int | None, data: Any) -> np.ndarray:
    found = make_forecast(project, steps, None if data is None else as_table(data))
    _warn(found.notes)
    return found.as_array()


def forecast_columns(project: Project, steps: int | None, data: Any) -> dict[str, np.ndarray]:
    found = make_forecast(project, steps, None if data is None else as_table(data))
    _warn(found.notes)
    return found.as_columns()


def export(project: Project, path: Path, force: bool) -> None:
    from annsim.export import formats  # with its writers, which nothing else here waits for

    for note in formats.export(project, path, force=force):
        _warn([note])


def save(project: Project, path: Path, model_only: bool, force: bool) -> None:
    was_loaded = _loaded.get(path.resolve()) == stamp_of(path)
    output = OutputFile(path, file.PROJECT_OUTPUT, force, continues=path if was_loaded else None)
    if model_only and (note := rows_in_model(project)):
        _warn([note])
    with output.writing() as destination:
        file.save(project, destination, model_only=model_only)


def read_table(path: str | PathLike[str], **reading: Any) -> Table:
    """Read a text file, a workbook or a .mat file. The keywords are the fields of `ReadOptions`.

    Whatever the reader guessed is given as a `CheckWarning`.
    """
    table = read.read_table(path, **reading)
    warn_of(table.guesses, table.notes)
    return table


def checks(data: Any, target: Any = (), **options: Any) -> list[dict[str, Any]]:
    """The checks of a project's data, or of data and options as `annsim.fit` takes them.

    Each is a dictionary like those of `annsim inspect --json`.
    """
    if isinstance(data, Project):
        found = table_checks(data.dataset.table, data.dataset.split)
    else:
        found = table_checks(set_up(data, target, **options))
    return [check.as_json() for check in found]


def control(
    bench: BenchSource, controller: str | None = None, *, seed: int | None = None, **settings: Any
) -> Project:
    """Run a controller on a bench, and return the project. `annsim.metrics` gives its scores.

    The bench is a preset's name, a file, the keys of a bench file, or a project. The settings are
    those of `annsim control --set`.
    """
    controllers = [controller] if controller else ()
    race = race_controllers(open_bench(bench), controllers, settings, seed=seed)
    has_diverged = race.entrants[0].trace.has_diverged
    _warn([*([str(race.verdict)] if has_diverged else []), *race.warnings], CALLER - 1)
    return race.projects[0]


def mark(
    homework: Project | str | PathLike[str],
    folder: str | PathLike[str],
    gradebook: str | PathLike[str] | None = None,
    roster: str | PathLike[str] | None = None,
    *,
    force: bool = False,
) -> dict[str, Any]:
    """Mark a class as `annsim mark` does, and return what its `--json` has."""
    from annsim.homework.folder import mark_and_save  # late, as for the exports

    own_file = None if isinstance(homework, Project) else Path(homework)
    project = homework if isinstance(homework, Project) else load(homework)
    output, listed = (None if path is None else Path(path) for path in (gradebook, roster))
    return mark_and_save(project, Path(folder), listed, output, own_file, force).as_json()


def _warn(notes: Sequence[str], caller: int = CALLER) -> None:
    if notes:
        warnings.warn(paragraph_of(notes[:MOST_NOTES]), stacklevel=caller)
