"""The command `forecast`, and the table that compares a sequence's model with baselines."""

from collections.abc import Mapping
from pathlib import Path

from annsim.cli.options import AS_GUESSED, Output, ReadingOptions, check_output
from annsim.cli.printing import print_table, put_rows, say
from annsim.i18n import _


def forecast(
    project: Path,
    data: Path | None = None,
    /,
    *,
    steps: int | None = None,
    output: Output = None,
    reading: ReadingOptions = AS_GUESSED,
) -> None:
    """Forecast a sequence as CSV, feeding each prediction back to the model.

    Parameters
    ----------
    project
        A project file that was fitted with lags, or a lesson's id.
    data
        The rows to forecast from; by default, the project's own. Rows at the end that have no
        target give the future inputs. After those, each input keeps its last value.
    steps
        The number of steps to forecast; by default one for each row of future inputs, or else 20.
    output
        The .csv or .xlsx file to write; by default, standard output.
    """
    from annsim.data.readers.read import read_table
    from annsim.project.lessons.catalogue import load
    from annsim.project.prediction import forecast as forecasting

    check_output(output, project, data, reading.targets)
    table = read_table(data, **vars(reading.reading())) if data else None
    found = forecasting.forecast(load(project), steps, table)
    for note in found.notes:
        say(note)
    put_rows(found.rows(), output)


def print_sequence_baselines(by_subset: Mapping[str, Mapping[str, float | None]]) -> None:
    """Print one target's RMSE for the model and for each baseline, on the last subset."""
    from annsim.analysis.scores.sequences import MODEL_TITLES, SCORE_NAMES
    from annsim.data.split import SUBSET_TITLES

    subset, scores = list(by_subset.items())[-1]
    corner = _("RMSE, {subset}").format(subset=_(SUBSET_TITLES[subset]))
    rows = [
        [_(title), *(scores[SCORE_NAMES[model, is_free]] for is_free in (False, True))]
        for model, title in MODEL_TITLES.items()
    ]
    print()
    print_table([corner, _("one step"), _("free run")], rows)
