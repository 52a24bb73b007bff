"""Guesses from their names which MATLAB variables are the inputs and which are the targets.

A saved workspace also holds what a script made from them: scaled copies, a network's outputs and
errors, and the order of a shuffle. Those must become neither.
"""

import re
from collections.abc import Mapping

import numpy as np

from annsim.data.column import Role

INPUT_WORDS = {"p", "x", "u", "i", "in", "input", "inputs", "features"}
SURE_TARGET_WORDS = {"t", "target", "targets", "label", "labels"}
# Beside a sure target, these are what some network gave.
TARGET_WORDS = SURE_TARGET_WORDS | {"y", "out", "output", "outputs"}
PURPOSE_WORDS = {"test", "testing", "val", "valid", "validation", "new"}
RESULT_WORDS = {"net", "sim", "simu", "pred", "predict", "predicted", "prediction", "hat"}
RESULT_WORDS |= {"err", "error", "errors", "residual", "residuals"}
SCALED = "n"  # as in pn, which mapminmax makes of p
SHORTEST_SHUFFLE = 8


def words_of(name: str) -> set[str]:
    """The words in a variable's name: P_train, trainP and Ptrain all give {p, train}."""
    parted = re.sub(r"(?i)(train|test)(ing)?|(?-i:(?=[A-Z][a-z]{2}))", r" \g<0> ", name)
    words = set(re.findall(r"[a-z]+", parted.lower()))
    stems = {word[:-1] for word in words if word.endswith(SCALED) and word != "in"}
    stems &= INPUT_WORDS | TARGET_WORDS
    return words | stems | ({SCALED} if stems or words & {"norm", "scaled"} else set())


def guess_roles(variables: Mapping[str, np.ndarray]) -> dict[str, Role]:
    """The role of each variable, whose samples are its rows.

    If no name marks a target, the target is the last of the narrowest variables.
    """
    words = {name: words_of(name) for name in variables}
    names = [n for n in words if not (words[n] & RESULT_WORDS or _is_shuffle(variables[n]))]
    if len(names) < 2 and (
        not names or variables[names[0]].shape[1] == 1 or words[names[0]] & INPUT_WORDS
    ):
        names = list(words)  # an error can also be what is to be learned

    def originals(found: list[str]) -> list[str]:
        """Without scaled copies, and without `inputs` beside `input`. x and u are both kept."""
        found = [name for name in found if SCALED not in words[name]] or found
        long = [{w for w in words[n] & (INPUT_WORDS | TARGET_WORDS) if len(w) > 1} for n in found]
        return [name for name, own in zip(found, long, strict=True) if own == long[0]]

    named = [name for name in names if words[name] & (INPUT_WORDS | TARGET_WORDS)]
    inputs = [name for name in named if words[name] & INPUT_WORDS]
    targets = [name for name in named if name not in inputs]
    if not any("p" in words[name] for name in inputs):
        # Beside y, t is the time if it rises or if nothing else is an input.
        times = [n for n in targets if "t" in words[n] and (not inputs or _rises(variables[n]))]
        if times != targets or (not inputs and "t" in times):
            targets = [name for name in targets if name not in times]
    inputs = originals(inputs)
    targets = originals([name for name in targets if words[name] & SURE_TARGET_WORDS] or targets)
    if {"x", "y", "z"} <= {name.lower() for name in names}:
        inputs, targets = inputs + targets, [name for name in names if name.lower() == "z"]
    if len(targets) == len(names):
        targets = targets[-1:] if len(targets) > 1 else []
    others = [name for name in names if name not in inputs and not words[name] & INPUT_WORDS]
    if not targets and others and len(names) > 1:
        targets = [min(reversed(others), key=lambda name: variables[name].shape[1])]
    # Beside named inputs, any other variable may well hold the targets again, as `data` does.
    inputs = inputs or [name for name in names if name not in named or "t" in words[name]]
    return {n: "target" if n in targets else "input" if n in inputs else "ignored" for n in words}


def _is_vector(samples: np.ndarray) -> bool:
    return samples.dtype != object and samples.shape[1] == 1


def _rises(samples: np.ndarray) -> bool:
    return _is_vector(samples) and bool((samples[1:] > samples[:-1]).all())


def _is_shuffle(samples: np.ndarray) -> bool:
    """Whether a variable holds the numbers of the samples out of order, as randperm gives."""
    if not _is_vector(samples) or len(samples) < SHORTEST_SHUFFLE or _rises(samples):
        return False
    return np.array_equal(np.sort(samples, axis=None), np.arange(1, len(samples) + 1))
