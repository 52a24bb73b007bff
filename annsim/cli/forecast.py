"""What the command line adds for sequences: `forecast`, and a table of scores beside rivals."""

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
    """Write as CSV how a sequence goes on, feeding each prediction back to the model.

    Parameters
    ----------
    project
        A project file that was fitted with lags, or a lesson's id.
    data
        The rows to go on from; by default, the project's own. Rows at the end that have no target
        give the inputs that are planned. After those, an input keeps its last value.
    steps
        How far to go; by default to the end of the planned rows, or else 20 steps.
    output
        The .csv or .xlsx file to write; by default, standard output.
    """
    from annsim.data.readers.read import read_table
    from annsim.project.lessons.catalogue import load
    from annsim.project.prediction import forecast as ahead

    check_output(output, project, *filter(None, [data]))
    table = read_table(data, **vars(reading.reading())) if data else None
    found = ahead.forecast(load(project), steps, table)
    for note in found.notes:
        say(note)
    put_rows(found.rows(), output)


def print_rivals(by_subset: Mapping[str, Mapping[str, float | None]]) -> None:
    """One target's RMSE on the latest rows that there are, for each model."""
    from annsim.analysis.scores.sequences import MODEL_TITLES, SCORE_NAMES
    from annsim.data.dataset import SUBSET_TITLES

    subset, scores = list(by_subset.items())[-1]
    corner = _("RMSE, {subset}").format(subset=_(SUBSET_TITLES[subset]))
    rows = [
        [_(title), *(scores[SCORE_NAMES[model, is_free]] for is_free in (False, True))]
        for model, title in MODEL_TITLES.items()
    ]
    print()
    print_table([corner, _("one step"), _("free run")], rows)
