"""Measuring a model's `Reliability`, and finding the one that holds for a project's weights."""

import hashlib
import json

import numpy as np

from annsim.data.coding import ColumnCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import horizon_of, is_back_tested
from annsim.data.split import Subset, given_subsets
from annsim.fingerprints import NAMES_AND_POSITIONS, fingerprinted
from annsim.project.faults import is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.answers import answer_columns
from annsim.project.prediction.beyond import range_margin
from annsim.project.prediction.free_run import one_step_answers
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
        targets=own_codings(project.dataset) if _is_shaped(project.dataset) else (),
    )


def _is_shaped(data: Dataset) -> bool:
    return bool(data.table.n_rows) and any(map(data.table.series_steps, data.table.targets))


def own_codings(data: Dataset) -> tuple[ColumnCoding, ...]:
    """The coding of each target's own values, whatever season or differences it is learned with."""
    rows = np.flatnonzero(~data.table.excluded)
    return tuple(
        NumberCoding.fit(column, rows, "none") if data.table.series_steps(column) else coding
        for column, coding in zip(data.table.targets, data.coding.targets, strict=True)
    )


def _has_learned(project: Project) -> bool:
    return bool(project.trained and learned_targets(project) and is_runnable(project))


def _fits(stored: Reliability, project: Project) -> bool:
    coding = project.dataset.coding
    return (
        stored.model_key == _model_key(project)
        and len(stored.bands) == len(coding.targets)
        and len(stored.targets) in (0, len(coding.targets))
        and (stored.spread is None or stored.spread.noise.shape[1] == len(coding.targets))
        and (stored.region is None or stored.region.centre.size == coding.n_inputs)
    )


def _model_key(project: Project) -> str:
    """A hash of all that decides the model's answers, and so not of its layers' names or places."""
    network = fingerprinted(project.network, exclude=NAMES_AND_POSITIONS)
    parts = [network, fingerprinted(project.dataset.coding)]
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
    digest.update((project.kept_weights + 0.0).data)
    return digest.hexdigest()


def may_know_test_rows(project: Project) -> bool:
    """Whether MATLAB may have trained on the test rows, as it may unless the table names them."""
    return project.starts_from_matlab and given_subsets(project.dataset.table) is None


def _bands(project: Project, held_out: HeldOutAnswers | None) -> tuple[ErrorBand | None, ...]:
    """Each target's band. Validation rows will not do for one, since they chose the weights.

    A plant's folds were run free, so they tell nothing of its errors one step ahead. Its model was
    chosen on far larger errors than those, and so they are measured on its own rows.
    """
    data, rows = project.dataset, project.dataset.rows(Subset.test)
    if held_out is not None and is_back_tested(data.table) and not horizon_of(data.table):
        held_out, rows = (
            None,
            rows if rows.size >= FEWEST_TEST_ROWS else np.flatnonzero(data.usable),
        )
    if held_out is not None and held_out[0].size:
        rows, answers = held_out
    elif rows.size >= FEWEST_TEST_ROWS and not may_know_test_rows(project):
        model = Model.of(project)
        answers = one_step_answers(model, data, rows)
    else:
        return (None,) * len(data.coding.targets)
    places = zip(answer_columns(own_codings(data)), data.table.targets, strict=True)
    return tuple(
        error_band(target, column.values[rows], np.ravel(answers[:, at]))
        if isinstance(target, NumberCoding)
        else None
        for (target, at), column in places
    )
