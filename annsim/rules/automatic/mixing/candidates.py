"""Which members the mix tries for a table, and how large they are."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.rules.automatic.mixing import members
from annsim.rules.automatic.mixing.features import (
    MOST_COMPONENTS,
    MOST_RAMPS_EACH,
    Features,
    principal_axes,
)
from annsim.rules.automatic.mixing.gaussian import ROWS_IN_A_CENTRE, gaussian_member
from annsim.rules.automatic.mixing.members import Random
from annsim.rules.automatic.mixing.network import MixMember, Role
from annsim.rules.automatic.penalised import MANY_CLASSES
from annsim.rules.automatic.plain import Examples, has_two_values
from annsim.rules.building import output_activation

PENALTIES = (6.4, 1.6, 0.4, 0.1)  # of the poslin networks
PENALTIES_KEPT = 2
COMMITTEE = 5  # networks of each kind, in the model of all the rows
FEW_TANSIG = 3  # neurons in the smaller tansig network
TANSIG_COMPONENTS = 30
MOST_RAMPED_INPUTS = 40
MOST_ADDITIVE_COLUMNS = 600


class MemberKind(NamedTuple):
    """A kind of member, and the function that trains one."""

    name: str  # as in --json
    title: str  # as in a sentence
    train: Callable[[Examples, Random, JobControl], MixMember]
    is_committee: bool = False  # whether several are averaged, as they start at random
    penalty: float | None = None  # of a poslin network
    takes_rare_categories: bool = False  # see `many_categories.common_inputs`


def layer_sizes(data: Dataset) -> dict[Role, int]:
    """The sizes of the hidden layers. With many inputs they are smaller, to save weights."""
    inputs = data.inputs[data.rows(Subset.training)]
    n_rows, n_inputs = max(len(inputs), 1), max(data.coding.n_inputs, 1)
    n_ramped = int((~has_two_values(inputs)).sum()) if inputs.size else 0
    ramps_each = _between(3, 64 // max(n_ramped, 1), MOST_RAMPS_EACH)
    n_ramps = n_ramped * ramps_each if n_ramped <= MOST_RAMPED_INPUTS else 0
    n_features = n_inputs + n_ramps
    many_tansig = _between(3, min(n_rows // 2, 200) // (min(n_inputs, TANSIG_COMPONENTS) + 2), 16)
    are_quantities = output_activation(data.coding) == "purelin"
    return {
        "ramps": n_ramps,
        "tansig": COMMITTEE * (FEW_TANSIG + many_tansig) * are_quantities,
        # Only among very few inputs can the rows show detail that needs more than 100.
        "gaussian": min(_between(30, 4000 // n_inputs, 150 if n_inputs <= 3 else 100), 2 * n_rows),
        "poslin": COMMITTEE * PENALTIES_KEPT * _between(8, 1400 // n_features, 32),
        "ramp_gaussian": min(_between(30, 4000 // n_features, 100), n_rows) if n_ramps else 0,
    }


def _between(least: int, wanted: int, most: int) -> int:
    return min(max(wanted, least), most)


def plain_candidates(n_inputs: int, chooses: bool) -> list[MemberKind]:
    """The members that every mix begins with: the mean, and a linear model."""
    linear = partial(members.linear_member, n_inputs, chooses)
    return [
        MemberKind("mean", _("the mean"), members.mean_member),
        MemberKind("linear", _("a linear model"), linear, takes_rare_categories=True),
    ]


def candidates_for(
    sizes: dict[Role, int], features: Features, examples: Examples, random: Random
) -> list[MemberKind]:
    """The members beyond `plain_candidates` that fit into layers of these sizes."""
    n_inputs, n_features = features.n_inputs, features.owners.size
    found = []
    if n_features <= MOST_ADDITIVE_COLUMNS:
        train = partial(members.additive_member, features)
        found.append(MemberKind("additive", _("a sum of one curve for each input"), train))

    radial: list[tuple[Role, np.ndarray, str]] = [
        ("gaussian", np.ones(n_inputs), _("{size} Gaussians on the inputs")),
        ("ramp_gaussian", features.balance, _("{size} Gaussians on the inputs and ramps")),
    ]
    for role, scales, title in radial:
        if role in sizes and len(examples) >= 2 * ROWS_IN_A_CENTRE:
            train = partial(gaussian_member, role, sizes[role], scales, features.owners)
            found.append(MemberKind(role, title.format(size=sizes[role]), train))

    if not examples.are_classes and (room := sizes.get("tansig", 0) // COMMITTEE) > FEW_TANSIG:
        axes = _axes(examples.inputs[:, :n_inputs], TANSIG_COMPONENTS, random)
        for name, size in (("small tansig", FEW_TANSIG), ("large tansig", room - FEW_TANSIG)):
            if members.tansig_rows(size, len(axes), examples.targets.shape[1]):
                title = _("a committee of networks of {size} tansig neurons").format(size=size)
                train = partial(members.tansig_member, size, axes)
                found.append(MemberKind(name, title, train, True))

    if size := sizes["poslin"] // (COMMITTEE * PENALTIES_KEPT):
        axes = _axes(examples.inputs, min(len(examples), MOST_COMPONENTS), random)
        title = _("a committee of networks of {size} rectifiers with the penalty {penalty}")
        has_many_classes = examples.are_classes and examples.targets.shape[1] > MANY_CLASSES
        for penalty in PENALTIES[-PENALTIES_KEPT:] if has_many_classes else PENALTIES:
            named = f"poslin {penalty}", title.format(size=size, penalty=penalty)
            train = partial(members.poslin_member, size, penalty, axes)
            found.append(MemberKind(*named, train, True, penalty))
    return found


def _axes(columns: np.ndarray, most: int, random: Random) -> np.ndarray:
    """The columns' own axes if they are few enough, and otherwise the principal ones."""
    if columns.shape[1] <= most:
        return np.eye(columns.shape[1])
    return principal_axes(columns, random)[:most]
