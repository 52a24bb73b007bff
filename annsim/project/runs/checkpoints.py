"""Checkpoints: the saved states from which a run can be replayed.

One is made where a run begins or is edited (`is_turn`), and "shortcuts" are added as it goes on.
Training is reproducible, so any state between two checkpoints can be computed again.
"""

from itertools import pairwise

from annsim.data.dataset import Dataset
from annsim.network.model import Network
from annsim.project.project import Project
from annsim.project.undo import own_bytes
from annsim.project.values.run_state import Checkpoint

Checkpoints = tuple[Checkpoint, ...]

BUDGET_BYTES = 64 * 2**20
MOST = 40  # the number of checkpoints that a run keeps
MOST_SHORTCUTS = 16  # checkpoints that mark no edit, and only make a replay quicker
MOST_SHORTCUTS_SAVED = 3
QUICK_SECONDS = 5  # a run that took less is saved without shortcuts
WEIGHT_HISTORY_BYTES_SAVED = 2**19  # in a file; a replay recovers the epochs in between


def needs_checkpoint(project: Project) -> bool:
    """Whether training from here would differ from a replay of the last checkpoint."""
    run = project.run
    if run is None or run.is_edited or run.is_finished or not run.checkpoints:
        return True
    last = run.checkpoints[-1]
    return not has_same_setup(project, last)


def has_same_setup(project: Project, other: Project | Checkpoint) -> bool:
    """Whether the network, recipe and data are the same, apart from the layers' positions."""
    return (
        project.recipe == other.recipe
        and project.data == other.data
        and project.network == with_positions_of(other.network, project.network)
    )


def with_positions_of(network: Network, model: Network) -> Network:
    """`network` with the layer positions of `model`, or `model` itself if they are then equal."""
    if network is model:
        return model
    places = {layer.name: layer.position for layer in model.layers}
    layers = [
        layer.but(position=places.get(layer.name, layer.position)) for layer in network.layers
    ]
    placed = network.but(layers=tuple(layers))
    return model if placed == model else placed


def with_snapshot(snapshot: Project, *, is_turn: bool) -> Checkpoints:
    """The run's checkpoints, with one for this snapshot added at the end.

    `is_turn` says that the run began or was edited here, so that no replay could find this state.
    Older checkpoints are dropped as needed to stay within `MOST` and `BUDGET_BYTES`.
    """
    run = snapshot.run
    assert run is not None
    earlier = tuple(old for old in run.checkpoints if old.position < run.position)
    latest = Checkpoint(
        is_turn=is_turn or any(old.is_turn for old in run.checkpoints[len(earlier) :]),
        network=snapshot.network,
        recipe=snapshot.recipe,
        data=snapshot.data,
        weights=snapshot.weights,
        trained=snapshot.trained,
        state=run.but(checkpoints=(), trail=run.trail.emptied()),
    )
    kept = thinned((*earlier, latest), MOST, MOST_SHORTCUTS)
    while len(kept) > 2 and own_bytes(kept, snapshot.data) > BUDGET_BYTES:
        kept = thinned(kept, len(kept) - 1, MOST_SHORTCUTS)
    return kept


def thinned(checkpoints: Checkpoints, most: int, most_shortcuts: int) -> Checkpoints:
    """The checkpoints reduced to these limits, shortcuts first. The first and last always stay."""
    kept = list(checkpoints)
    while len(kept) > 2:
        inner = range(1, len(kept) - 1)
        shortcuts = [i for i in inner if not kept[i].is_turn]
        if len(kept) <= most and len(shortcuts) <= most_shortcuts:
            break
        if shortcuts:  # drop the shortcut that leaves the shortest replay
            i = min(shortcuts, key=lambda i: kept[i + 1].state.seconds - kept[i - 1].state.seconds)
            kept[i - 1] = kept[i - 1].but(lost_after=kept[i].lost_after)
        else:  # drop the checkpoint whose loss makes the fewest epochs unreachable
            spans = [(a.lost_after or b.position)[0] - a.position[0] for a, b in pairwise(kept)]
            i = min(inner, key=spans.__getitem__)
            kept[i - 1] = kept[i - 1].but(lost_after=kept[i - 1].lost_after or kept[i].position)
            kept[i + 1] = kept[i + 1].but(is_turn=True)
        del kept[i]
    return tuple(kept)


def for_saving(project: Project) -> Project:
    """The project reduced for saving, with a thinner weight history and fewer checkpoints.

    A checkpoint's data is left out where it equals that of the next checkpoint, or of the project.
    """
    if project.run is None:
        return project
    kept = _since_cells_were_lost(project.run.checkpoints, project.data)
    kept = thinned(kept, MOST, MOST_SHORTCUTS_SAVED)
    if project.run.seconds < QUICK_SECONDS:
        kept = (*kept[:1], *(each for each in kept[1:] if each.is_turn or each.lost_after))
    kept = tuple(map(_without_unstarted_members, kept))
    following = [*(checkpoint.data for checkpoint in kept), project.data][1:]
    bare = tuple(
        checkpoint.but(data=None) if checkpoint.data == data else checkpoint
        for checkpoint, data in zip(kept, following, strict=True)
    )
    weight_history = project.run.trail.within(WEIGHT_HISTORY_BYTES_SAVED)
    return project.but(run=project.run.but(checkpoints=bare, trail=weight_history))


def _since_cells_were_lost(checkpoints: Checkpoints, data: Dataset | None) -> Checkpoints:
    """The latest checkpoints, back to any that holds a cell that was then deleted or typed over.

    Whoever is given the file must not find in it what the user has taken out of the table.
    """
    for place in reversed(range(len(checkpoints))):
        old = checkpoints[place].data
        if old is not None and old is not data and not (data and data.table.holds(old.table)):
            return checkpoints[place + 1 :]
    return checkpoints


def _without_unstarted_members(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint without the rule state of a committee that has taken no step.

    Until then, the members can be made again from the seed.
    """
    state = checkpoint.state
    is_unstarted = state.memory is not None and state.memory.steps == 0
    if is_unstarted and checkpoint.recipe[state.stage].rule.n_members > 1:
        return checkpoint.but(state=state.but(memory=None))
    return checkpoint


def with_data_filled_in(project: Project) -> Project:
    """The project with the checkpoints' omitted data filled in from the next that has data.

    After the last checkpoint comes the project's own data.
    """
    if project.run is None:
        return project
    data: Dataset | None = project.data
    filled = []
    for checkpoint in reversed(project.run.checkpoints):
        data = checkpoint.data or data
        filled.append(checkpoint.but(data=data))
    return project.but(run=project.run.but(checkpoints=tuple(reversed(filled))))
