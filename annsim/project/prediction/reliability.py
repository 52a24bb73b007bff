"""Measuring a model's `Reliability`, and finding the one that holds for a project's weights."""

import hashlib
import json

import numpy as np

from annsim.data.coding import NumberCoding
from annsim.data.split import Subset
from annsim.fingerprints import NAMES_AND_POSITIONS, fingerprinted
from annsim.project.faults import is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.answers import answer_columns, answers_from
from annsim.project.prediction.beyond import range_margin
from annsim.project.prediction.intervals import error_band
from annsim.project.prediction.region import training_region
from annsim.project.project import Project
from annsim.project.values.reliability import ErrorBand, Reliability

FEWEST_TEST_ROWS = 20

HeldOutAnswers = tuple[np.ndarray, np.ndarray]  # some rows, and a matrix of answers for them


def reliability_of(project: Project) -> Reliability:
    """What is known of the kept weights: as it was stored, or else from the project's rows."""
    stored = project.reliability
    if stored is not None and _has_learned(project) and _fits(stored, project):
        return stored
    return measured_reliability(project)


def measured_reliability(project: Project, held_out: HeldOutAnswers | None = None) -> Reliability:
    """The reliability of the kept weights, from held-out answers or else from the test rows."""
    if not _has_learned(project):
        return Reliability(model_key="")
    return Reliability(
        model_key=_model_key(project),
        bands=_bands(project, held_out),
        region=training_region(project.dataset),
        margin=range_margin(project.dataset),
    )


def _has_learned(project: Project) -> bool:
    return bool(project.trained and learned_targets(project) and is_runnable(project))


def _fits(stored: Reliability, project: Project) -> bool:
    coding = project.dataset.coding
    return (
        stored.model_key == _model_key(project)
        and len(stored.bands) == len(coding.targets)
        and (stored.region is None or stored.region.centre.size == coding.n_inputs)
    )


def _model_key(project: Project) -> str:
    """A hash of all that decides the model's answers, and so not of its layers' names or places."""
    network = fingerprinted(project.network, exclude=NAMES_AND_POSITIONS)
    parts = [network, fingerprinted(project.dataset.coding)]
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
    digest.update((project.kept_weights + 0.0).data)
    return digest.hexdigest()


def _bands(project: Project, held_out: HeldOutAnswers | None) -> tuple[ErrorBand | None, ...]:
    """Each target's band. Validation rows will not do for one, since they chose the weights."""
    data, rows = project.dataset, project.dataset.rows(Subset.test)
    if held_out is not None and held_out[0].size:
        rows, answers = held_out
    elif rows.size >= FEWEST_TEST_ROWS:
        model = Model.of(project)
        answers = answers_from(model, model.outputs(data.inputs)[rows])
    else:
        return (None,) * len(data.coding.targets)
    places = zip(answer_columns(data.coding.targets), data.table.targets, strict=True)
    return tuple(
        error_band(target, column.values[rows], np.ravel(answers[:, at]))
        if isinstance(target, NumberCoding)
        else None
        for (target, at), column in places
    )
