"""What the tooltip of a row's point says in a plot of a model's predictions."""

import numpy as np

from annsim.analysis.scores.metrics import ActualVsPredicted
from annsim.data.column import Column
from annsim.formatting import short_number
from annsim.gui.plots.row_pointer import cell_text, value_line
from annsim.i18n import _
from annsim.project.project import Project


def prediction_lines(target: Column, row: int, predicted: float) -> list[str]:
    """A row's actual and predicted values of a numeric target, with its unit."""
    estimate = f"{short_number(predicted)} {target.unit}".strip() if np.isfinite(predicted) else "–"
    return [value_line(_("Actual"), cell_text(target, row)), value_line(_("Predicted"), estimate)]


def comparison_lines(project: Project, comparison: ActualVsPredicted, row: int) -> list[str]:
    """The `prediction_lines` of a row of the table, or none if the comparison lacks it."""
    target = project.dataset.table.column(comparison.coding.name)
    predicted = comparison.predicted[comparison.rows == row]
    return prediction_lines(target, row, predicted[0]) if predicted.size else []
