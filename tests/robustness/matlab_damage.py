"""Damages .mat files that hold a network, in their bytes or in their fields."""

import numpy as np

from tests.matlab_files import save_mat
from tests.matlab_kinds import CLOSED_LOOPS, KINDS
from tests.matlab_workspaces import save_study
from tests.robustness.damage import damaged_bytes

NUMBERS = [0.0, 1.0, 2.0, 3.0, -1.0, 0.5, 1e4, 1e5, 2.0**63, 1e-300, 1e300, np.inf, np.nan]
WORDS = ["", "x", "dist", "negdist", "normprod", "netprod", "compet", "softmax", "radbas", "open"]
WORDS += ["mapstd", "removeconstantrows", "learnk", "hopfield", "trainr", "crossentropy", "ga"]
STRANGERS = [np.zeros((0, 0)), np.ones((2, 2, 2)), 1j, "x", [], [[]], {"x": 1.0}, 1.0]


def _places(node):
    """Each dictionary or list within a network, with one of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def _change(net, dice):
    """Most changes are plausible, since those are the ones that get past the reader."""
    parent, key = dice.choice(list(_places(net)))
    old, way = parent[key], dice.random()
    if key in ("IW", "LW", "inputWeights", "layerWeights") or str(key).endswith("Connect"):
        way = 1  # the writer needs their shapes
    if way < 0.08:
        del parent[key]
    elif way < 0.2:
        parent[key] = dice.choice(STRANGERS)
    elif isinstance(old, str):
        parent[key] = dice.choice(WORDS)
    elif isinstance(old, float):
        parent[key] = dice.choice(NUMBERS)
    elif isinstance(old, np.ndarray) and old.size and way < 0.45:
        parent[key] = dice.choice([old.T, old[1:], old[..., 1:], np.tile(old, 2)])
    elif isinstance(old, np.ndarray) and old.size:
        parent[key] = old.copy()
        parent[key].flat[dice.randrange(old.size)] = dice.choice(NUMBERS)
    return f"{key} = {str(old if way < 0.08 else parent[key])[:70]}"


def write_damaged_network(path, dice):
    """Write a damaged file, and return a description of the harm."""
    kind = dice.choice([*KINDS, *CLOSED_LOOPS])
    net = (KINDS | CLOSED_LOOPS)[kind]()
    if dice.random() < 0.7:
        harms = [_change(net, dice) for _ in range(dice.choice([1, 1, 2]))]
        save_mat(path, net=net)
        return f"{kind}: {harms}"
    raw = save_mat(path, compressed=dice.random() < 0.2, net=net).read_bytes()
    path.write_bytes(damaged_bytes(raw, dice))
    return f"{kind}: bytes"


def write_damaged_workspace(path, dice):
    """Write a sound network among damaged variables, and return a description of the harm."""
    harms = []

    def harm(variables):
        harms.extend(_change(variables, dice) for _ in range(dice.choice([1, 1, 2])))

    save_study(path, harm=harm)
    return str(harms)
