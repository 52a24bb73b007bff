"""Whether a line, or a flat boundary in more dimensions, can part two classes."""

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.data.coding import ClassCoding, unit_names
from annsim.data.dataset import Subset
from annsim.project.faults import learned_targets
from annsim.project.project import Project

MOST_CELLS = 100_000  # of the inputs, in one linear programme
MOST_OUTPUTS = 12
PATIENCE = 2.0  # seconds
SOLVED, INFEASIBLE = 0, 2  # linprog's statuses


def is_separable(inputs: np.ndarray, is_on: np.ndarray) -> bool | None:
    """Whether some w has (2t − 1)·wᵀx̃ ≥ 1 for every row. None if it takes too long to tell."""
    from scipy.optimize import linprog

    # Shifting and stretching an input changes no answer, and suits the solver's tolerances.
    shifted = inputs - inputs.min(axis=0)
    ranges = shifted.max(axis=0)
    augmented = np.column_stack([shifted / np.where(ranges > 0, ranges, 1), np.ones(len(inputs))])
    result = linprog(
        np.zeros(augmented.shape[1]),
        A_ub=np.where(is_on, -1.0, 1.0)[:, None] * augmented,
        b_ub=np.full(len(inputs), -1.0),
        bounds=(None, None),
        options={"time_limit": PATIENCE},
    )
    return {SOLVED: True, INFEASIBLE: False}.get(result.status)


def inseparable_output(project: Project) -> str | None:
    """The name of a yes-or-no output that no weighted sum gets right on every training row.

    Of a large table only some rows are tried. If no line parts those, then none parts them all.
    """
    data = project.data
    if data is None or not learned_targets(project):
        return None
    rows = data.rows(Subset.training)
    rows = rows[even_sample(rows.size, max(MOST_CELLS // data.coding.n_inputs, 2))]
    targets = data.targets(project.network.output_ranges())[rows]
    has_two_answers = [
        isinstance(coding, ClassCoding) or coding.has_two_values
        for coding in data.coding.targets
        for _unit in range(coding.width)
    ]
    names = unit_names(data.coding.targets)
    for output in np.flatnonzero(has_two_answers)[:MOST_OUTPUTS]:
        wanted = targets[:, output]
        if is_separable(data.inputs[rows], wanted > wanted.min()) is False:
            return names[output]
    return None
