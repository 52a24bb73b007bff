"""Reading the table of any rule that learns a sequence online: see `Rule.carries_state`.

`recurrent/online.py` lays the table out and writes it.
"""

import numpy as np


def carried_state(table: np.ndarray, n_units: int) -> np.ndarray:
    """Every unit's output at the time step before the one that was last learned from."""
    return table[0, :n_units]


def estimates(table: np.ndarray, n_rows: int, n_outputs: int) -> np.ndarray:
    """The coded outputs that the network gave for each row as it was learning."""
    return table[0, -n_rows * n_outputs :].reshape(n_rows, n_outputs)
