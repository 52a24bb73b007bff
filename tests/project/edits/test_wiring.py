import json

import numpy as np
import pytest

from annsim.analysis.model.activations import activations_of
from annsim.engine.evaluate import outputs
from annsim.errors import InputError
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.project.edits import clipboard, neurons, positions, wiring
from annsim.project.edits.clipboard import CopiedLayers
from annsim.project.edits.neurons import Bias, Neuron, Weight
from annsim.project.file import load
from annsim.project.project import Project, Sticky
from annsim.project.undo import UndoHistory
from tests.support import wavy_project

THIRD = Neuron("Hidden 1", 2)
WEIGHT = Weight(Neuron("Input", 1), THIRD)


@pytest.fixture(scope="module")
def trained():
    return wavy_project("traingd", epochs=20).train()


def answers(project):
    return outputs(project.network, project.shown_model[0], project.data.inputs)


def matrix(project, source, target):
    return Layout(project.network).links[source, target].of(project.shown_model[0])


def test_a_typed_weight_lands_in_the_row_of_its_target(trained):
    assert matrix(neurons.set_value(trained, WEIGHT, 7), "Input", "Hidden 1")[2, 1] == 7


@pytest.mark.parametrize("number", [WEIGHT, Bias(THIRD)])
def test_training_leaves_frozen_and_cut_numbers_alone(trained, number):
    before = neurons.value_of(trained, number)
    assert neurons.value_of(trained.train(epochs=30), number) != before
    frozen = neurons.set_frozen(trained, number, True)
    assert neurons.value_of(frozen.train(epochs=30), number) == before
    assert neurons.value_of(neurons.cut(trained, number).train(epochs=30), number) == 0


def test_an_edit_to_a_finished_run_starts_from_the_epoch_that_was_kept(trained):
    kept = trained.run.best.but(epoch=3, weights=wavy_project().weights)
    finished = trained.but(run=trained.run.but(best=kept))
    mended = neurons.switch(neurons.switch(finished, THIRD, True), THIRD, False)
    assert np.array_equal(mended.kept_weights, kept.weights)
    assert np.count_nonzero(neurons.set_value(finished, WEIGHT, 7).kept_weights - kept.weights) == 1


def test_a_weight_frozen_before_training_survives_a_change_of_size():
    frozen = neurons.set_frozen(wavy_project(), WEIGHT, True)
    grown = wiring.change_layer(frozen, "Hidden 1", size=9)
    assert neurons.value_of(grown, WEIGHT) == neurons.value_of(frozen, WEIGHT)


def test_removing_a_neuron_computes_the_same_as_switching_it_off(trained):
    marked = neurons.cut(trained, Weight(Neuron("Input", 0), Neuron("Hidden 1", 4)))
    marked = neurons.switch(marked, Neuron("Hidden 1", 5), True)
    removed = neurons.remove_neuron(marked, THIRD)
    assert answers(removed) == pytest.approx(answers(neurons.switch(marked, THIRD, True)))
    assert answers(removed) != pytest.approx(answers(marked))
    assert np.argwhere(~removed.network.links[0].mask).tolist() == [[3, 0]]


def test_pasted_layers_compute_what_the_copied_ones_did(trained):
    text = clipboard.copy(trained, ["Input", "Hidden 1", "Output"]).as_text()
    pasted = clipboard.paste(Project(data=trained.data), CopiedLayers.from_text(text), (50, 50))
    assert np.array_equal(answers(pasted), answers(trained))


def test_a_pasted_layer_keeps_its_feeder_and_leaves_the_other_weights_alone(trained):
    pasted = clipboard.paste(trained, clipboard.copy(trained, ["Output"]), (0, 300))
    assert np.array_equal(answers(pasted), np.tile(answers(trained), 2))
    narrow = wiring.change_layer(trained, "Hidden 1", size=3)
    unfed = clipboard.paste(narrow, clipboard.copy(trained, ["Output"]), (0, 300))
    assert not unfed.network.links_into("Output 2")


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document["weights"].pop(),
        lambda document: document["weights"].__setitem__(0, None),
        lambda document: document["network"]["layers"].pop(0),
        lambda document: document["network"]["layers"][1].update(size=10**9),
        lambda document: document.update(feeders=["Input", "Hidden 1"]),
        lambda document: document.update(weights={"array": 0}),
    ],
)
def test_a_damaged_clipping_is_refused(trained, damage):
    document = json.loads(clipboard.copy(trained, ["Hidden 1"]).as_text())
    damage(document)
    with pytest.raises(InputError, match="damaged"):
        CopiedLayers.from_text(json.dumps(document))


def test_a_probe_gives_back_its_raw_inputs_and_the_prediction():
    project = wavy_project()
    seen = activations_of(project, project.data.inputs[5])
    raw = [column.values[5] for column in project.data.table.inputs]
    assert seen.inputs == pytest.approx(raw)
    assert seen.outputs == pytest.approx(project.predict([raw]))


def random_edits(project, random):
    """One edit of each kind, on things picked at random."""
    network = project.network

    def pick(choices):
        return choices[random.integers(len(choices))]

    def neuron(name):
        return Neuron(name, int(random.integers(network.layer(name).size)))

    names = [layer.name for layer in network.layers]
    name, other, flag = pick(names), pick(names), bool(random.integers(2))
    place = tuple(random.uniform(-500, 500, 2).tolist())
    new = Layer(name=network.unused_name("New"), size=int(random.integers(1, 5)), position=place)
    notes = range(len(project.stickies))[:1]
    copied = CopiedLayers.from_text(clipboard.copy(project, {name, other}, notes).as_text())
    edits = {
        "add": lambda p: wiring.add_layer(p, new),
        "resize": lambda p: wiring.change_layer(p, name, size=new.size),
        "activation": lambda p: wiring.change_layer(p, name, activation="logsig", bias=flag),
        "rename": lambda p: wiring.rename_layer(p, name, pick(["甲", "<b>", other])),
        "link": lambda p: wiring.connect(p, name, other),
        "join": lambda p: neurons.join(p, Weight(neuron(name), neuron(other))),
        "switch": lambda p: neurons.switch(p, neuron(name), flag),
        "move": lambda p: positions.move(p, [name], notes, place),
        "tidy": lambda p: positions.tidy(p, dict.fromkeys(names, 200)),
        "note": lambda p: p.but(stickies=(*p.stickies, Sticky(text="备注\n", position=place))),
        "remove note": lambda p: positions.remove_notes(p, notes),
        "paste": lambda p: clipboard.paste(p, copied, place),
    }
    if len(names) > 2:
        edits["remove"] = lambda p: wiring.remove(p, [name])
        edits["remove neuron"] = lambda p: neurons.remove_neuron(p, neuron(name))
    if network.links:
        ends = pick(network.links).ends
        edits["insert"] = lambda p: positions.insert_layer(p, new, ends)
        edits["unlink"] = lambda p: wiring.remove(p, (), [ends])
        edits["delay"] = lambda p: wiring.change_link(p, ends, delay=int(flag))
        pattern = pick(["full", "random", "one-to-one"])
        edits["pattern"] = lambda p: wiring.change_link(p, ends, pattern=pattern, frozen=flag)
        number = pick([Weight(*map(neuron, ends)), Bias(neuron(name))])
        if number.is_in(network):
            edits["type"] = lambda p: neurons.set_value(p, number, place[0])
            edits["freeze"] = lambda p: neurons.set_frozen(p, number, flag)
            edits["cut"] = lambda p: neurons.cut(p, number)
    return edits


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_survive_the_file_and_can_all_be_undone(trained, tmp_path, seed):
    random, path = np.random.default_rng(seed), tmp_path / "edited.annsim"
    project = trained if seed % 2 else wavy_project()
    project.save(path)
    first_file, history, made = path.read_bytes(), UndoHistory(), set()
    for _ in range(150):
        edits = random_edits(project, random)
        kind = random.choice([kind for kind in edits if kind not in made] * 3 + list(edits))
        try:
            edited = edits[kind](project)
        except InputError:
            continue
        made.add(kind)
        history.record(kind, project, edited)
        project = edited
        assert not project.weights[~Layout(project.network).existing()].any()
        project.save(path)
        assert load(path) == project
    assert len(made) == 21
    while history.past:
        project = history.undo(project)
    project.save(path)
    assert path.read_bytes() == first_file
