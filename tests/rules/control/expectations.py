"""What each controller should cost on each preset, and the runs that find what it does cost."""

import numpy as np

from annsim.analysis.families.control import fixed_pids, result_of
from annsim.project.edits.control import control_project, with_control_settings, with_controller
from annsim.project.runs.preparing import prepared

ENTRANTS = {
    "pid": ("pid", {}),
    "neuron_pid": ("neuron_pid", {}),
    "bp_pid": ("bp_pid", {}),
    "bp_pid ×50": ("bp_pid", {"epochs": 50}),
    "rbf_pid": ("rbf_pid", {}),
    "drnn_pid": ("drnn_pid", {}),
    "drnn_control": ("drnn_control", {}),
    "predictive": ("predictive", {}),
}
# The median cost over 20 seeds, as a multiple of the PID in hindsight's, that another program
# found. None: the controller refuses the plant, mostly diverges, or varies too much to be checked.
_MEDIANS = {
    "servo": (1.12, 1.01, 1.04, 0.88, 1.10, 1.02, None, 0.39),
    "oven": (1.04, 1.03, 1.05, 1.01, 1.02, 1.03, None, 0.81),
    "bp_textbook": (1.29, 1.05, 1.08, 0.95, 1.05, 1.05, 0.93, 0.83),
    "rbf_textbook": (1.27, 1.00, 1.04, 0.93, 1.01, 1.01, 0.78, 0.61),
    "cubic": (1.12, 1.32, 1.50, 0.85, 1.35, 1.32, 0.67, None),
    "cone_tank": (1.13, 1.09, 1.05, 0.74, 1.07, 1.09, None, 0.67),
    "gain_rises": (8.59, 1.46, 1.55, 1.06, 2.15, 1.50, None, 7.86),
    "gain_falls": (1.57, 1.04, 1.11, 1.17, 1.08, 1.06, None, 1.45),
}
EXPECTED = {name: dict(zip(ENTRANTS, row, strict=True)) for name, row in _MEDIANS.items()}


def is_as_expected(preset, entrant, median):
    wanted, share = EXPECTED[preset][entrant], 0.3 if entrant == "drnn_control" else 0.15
    return wanted is None or abs(median - wanted) <= share * wanted


def results_on(bench, entrants, seed):
    """The result of each of some entrants, which share one tuning."""
    tuned = prepared(control_project(bench, "pid", seed))
    pids = fixed_pids(tuned)
    return {
        entrant: result_of(with_control_settings(with_controller(tuned, name), own).train(), pids)
        for entrant, (name, own) in ENTRANTS.items()
        if entrant in entrants
    }


def median_ratio(results):
    return float(np.median([each.cost_ratio or np.inf for each in results]))
