"""The states from which a run can be replayed: where it began, was edited, or had gone on long.

Training is reproducible, so everything between one checkpoint and the next can be had again.
"""

from itertools import pairwise

from annsim.data.dataset import Dataset
from annsim.network.model import Network
from annsim.project.project import Project
from annsim.project.undo import own_bytes
from annsim.project.values.run_state import Checkpoint

Checkpoints = tuple[Checkpoint, ...]

BUDGET_BYTES = 64 * 2**20
MOST = 40
MOST_SHORTCUTS = 16  # those that are no turn, and only make a replay quicker
MOST_SHORTCUTS_SAVED = 3
QUICK_SECONDS = 5  # a run that took less is saved without shortcuts
TRAIL_BYTES_SAVED = 2**19  # a replay finds the epochs in between


def needs_checkpoint(project: Project) -> bool:
    """Whether training from here departs from what a replay of the last checkpoint would do."""
    run = project.run
    if run is None or run.is_edited or run.is_finished or not run.checkpoints:
        return True
    last = run.checkpoints[-1]
    return not is_set_up_as(project, last)


def is_set_up_as(project: Project, other: Project | Checkpoint) -> bool:
    """Whether the network, recipe and data are the same, wherever the layers are drawn."""
    return (
        project.recipe == other.recipe
        and project.data == other.data
        and project.network == placed_like(other.network, project.network)
    )


def placed_like(network: Network, model: Network) -> Network:
    """The network with its layers drawn where the model's are, and the model itself if equal."""
    if network is model:
        return model
    places = {layer.name: layer.position for layer in model.layers}
    layers = [
        layer.but(position=places.get(layer.name, layer.position)) for layer in network.layers
    ]
    placed = network.but(layers=tuple(layers))
    return model if placed == model else placed


def with_one_more(snapshot: Project, *, turn: bool) -> Checkpoints:
    """The run's checkpoints, with this snapshot of it as the latest."""
    run = snapshot.run
    assert run is not None
    earlier = tuple(old for old in run.checkpoints if old.position < run.position)
    latest = Checkpoint(
        is_turn=turn or any(old.is_turn for old in run.checkpoints[len(earlier) :]),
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
    """Drop those that will be missed least. The first and the last always stay."""
    kept = list(checkpoints)
    while len(kept) > 2:
        inner = range(1, len(kept) - 1)
        shortcuts = [i for i in inner if not kept[i].is_turn]
        if len(kept) <= most and len(shortcuts) <= most_shortcuts:
            break
        if shortcuts:  # the one that leaves the quickest replay behind
            i = min(shortcuts, key=lambda i: kept[i + 1].state.seconds - kept[i - 1].state.seconds)
            kept[i - 1] = kept[i - 1].but(lost_after=kept[i].lost_after)
        else:  # the one that takes the fewest epochs with it
            spans = [(a.lost_after or b.position)[0] - a.position[0] for a, b in pairwise(kept)]
            i = min(inner, key=spans.__getitem__)
            kept[i - 1] = kept[i - 1].but(lost_after=kept[i - 1].lost_after or kept[i].position)
            kept[i + 1] = kept[i + 1].but(is_turn=True)
        del kept[i]
    return tuple(kept)


def for_saving(project: Project) -> Project:
    """A thinner trail, and fewer checkpoints, each without data that is the same as the next's."""
    if project.run is None:
        return project
    kept = thinned(project.run.checkpoints, MOST, MOST_SHORTCUTS_SAVED)
    if project.run.seconds < QUICK_SECONDS:
        kept = (*kept[:1], *(each for each in kept[1:] if each.is_turn or each.lost_after))
    kept = tuple(map(_without_spare_memory, kept))
    following = [*(checkpoint.data for checkpoint in kept), project.data][1:]
    bare = tuple(
        checkpoint.but(data=None) if checkpoint.data == data else checkpoint
        for checkpoint, data in zip(kept, following, strict=True)
    )
    trail = project.run.trail.within(TRAIL_BYTES_SAVED)
    return project.but(run=project.run.but(checkpoints=bare, trail=trail))


def _without_spare_memory(checkpoint: Checkpoint) -> Checkpoint:
    """Until their first step, a committee's members can be made again from the seed."""
    state = checkpoint.state
    is_unstarted = state.memory is not None and state.memory.steps == 0
    if is_unstarted and checkpoint.recipe[state.stage].rule.n_members > 1:
        return checkpoint.but(state=state.but(memory=None))
    return checkpoint


def with_their_data(project: Project) -> Project:
    """Give each checkpoint that has no data that of what follows it."""
    if project.run is None:
        return project
    data: Dataset | None = project.data
    filled = []
    for checkpoint in reversed(project.run.checkpoints):
        data = checkpoint.data or data
        filled.append(checkpoint.but(data=data))
    return project.but(run=project.run.but(checkpoints=tuple(reversed(filled))))
