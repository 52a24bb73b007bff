"""Whether two classes are linearly separable, tested by linear programming."""

import numpy as np

from annsim.analysis.model.equation import term_names
from annsim.analysis.sampling import even_sample
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.split import Subset
from annsim.project.model import learned_targets
from annsim.project.project import Project

MOST_CELLS = 100_000  # of the inputs, in one linear programme
MOST_OUTPUTS = 12
TIME_LIMIT_SECONDS = 2.0  # for one linear programme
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
        options={"time_limit": TIME_LIMIT_SECONDS},
    )
    return {SOLVED: True, INFEASIBLE: False}.get(result.status)


def inseparable_output(project: Project) -> str | None:
    """The name of a class, such as "xor = 1", that is not linearly separable, or None.

    Of a large table only some training rows are tried. If no line separates those, then none
    separates them all.
    """
    data = project.data
    if data is None or not learned_targets(project):
        return None
    rows = data.rows(Subset.training)
    rows = rows[even_sample(rows.size, max(MOST_CELLS // data.coding.n_inputs, 2))]
    targets = data.targets(project.network.output_ranges())[rows]
    names = [name for coding in data.coding.targets for name in _output_classes(coding)]
    for name, wanted in zip(names[:MOST_OUTPUTS], targets.T, strict=False):
        if name and is_separable(data.inputs[rows], wanted > wanted.min()) is False:
            return name
    return None


def _output_classes(coding: ColumnCoding) -> list[str]:
    """The name of the class that each of a target's outputs stands for, or "" for a quantity."""
    if isinstance(coding, ClassCoding):
        return term_names(coding)
    return [f"{coding.name} = {coding.highest:g}" if coding.has_two_values else ""]
