"""What every registered rule must do. A new rule is enrolled here by being defined."""

import numpy as np
import pytest

from annsim.analysis.families.salesman import search_of
from annsim.analysis.step.ready import unit_states
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.engine.evaluate import outputs
from annsim.errors import InputError
from annsim.network.layout import Layout
from annsim.project.edits import neurons, setup, wiring
from annsim.project.file import load
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import example_for, template_for
from annsim.rules.base import Effect
from annsim.rules.registry import RULES
from tests.support import UNSPLIT, errors, timeless

pytestmark = pytest.mark.parametrize("rule", RULES)


def example(rule, **settings):
    return setup.with_settings(example_for(rule), settings)


def in_every_order(rule, **settings):
    """The rule's example in each presentation order, if it has them."""
    orders = [{"order": order} for order in RULES[rule].choices_for("order")]
    return [example(rule, **settings, **order) for order in orders or [{}]]


def states_of(project):
    """The salesman has no layers, but has a neuron for each city and position."""
    return unit_states(project) or {"V": search_of(project).outputs}


def test_it_learns_its_own_template_s_task_with_default_settings(rule):
    # A sampler that is kept warm never settles, so its energy only falls if it is left to freeze.
    trained = example(rule).train(**{"temperature": 0.01, "reheat": 0} if rule == "gibbs" else {})
    assert (trained.run.stopped_by == "diverged") == bool(RULES[rule].why_it_diverges)
    if trained.stage.rule.measure.is_error or trained.bench:  # a cost begins as that of no control
        assert trained.run.error < errors(trained)[0] / 3
    elif RULES[
        rule
    ].problem.has_states:  # its measure is an energy or the like, which settling lowers
        assert trained.run.error < errors(trained)[0]
        before, after = states_of(example(rule)), states_of(trained)
        assert any((before[layer] != after[layer]).any() for layer in after)
    else:  # its measure is no error: learning makes it grow, as Hebb's does the weights' length
        assert trained.run.error > errors(trained)[0] * 3


def test_the_same_seed_gives_the_same_run(rule):
    first, second = (example(rule, epochs=10).train() for _ in range(2))
    assert timeless(first) == timeless(second)


def test_a_run_that_is_paused_saved_and_resumed_equals_an_unbroken_one(rule, tmp_path):
    for project in in_every_order(rule, epochs=25, max_fail=0):
        unbroken, path = project.train(), tmp_path / "paused.annsim"
        for steps in (0, 1, 4, 7):
            trainer = Trainer(project)
            trainer.advance(steps)
            trainer.snapshot().save(path)
            project = load(path)
        resumed = project.train()
        # A file keeps only every so many of a large network's snapshots for scrubbing.
        trail, whole = resumed.run.trail, unbroken.run.trail
        assert np.array_equal(trail.weights, whole.weights[np.isin(whole.epochs, trail.epochs)])
        assert timeless(resumed.but(run=resumed.run.but(trail=whole))) == timeless(unbroken)


def test_settings_survive_the_file(rule, tmp_path):
    project = example(rule)
    nudged = {k: v * 0.99 for k, v in project.stage.rule.fields().items() if isinstance(v, float)}
    project = setup.with_settings(project, nudged)
    project.save(tmp_path / "p.annsim")
    assert load(tmp_path / "p.annsim").recipe == project.recipe


@pytest.mark.parametrize("warm_up_epochs", [0, 2])  # with and without momentum behind the weight
@pytest.mark.parametrize("flags", ["mask", "frozen_weights"])
def test_masked_and_frozen_weights_stay_put(rule, flags, warm_up_epochs):
    if not RULES[rule].problem.has_network:
        pytest.skip("it stores no weights")
    if not RULES[rule].problem.needs_data:
        pytest.skip("it runs only its own network, whose frozen weights its own tests cover")
    for start in in_every_order(rule, epochs=warm_up_epochs, max_fail=0):
        project = start.train()
        link = project.network.links[-1]
        first_only = np.zeros(project.network.shape_of(link), bool)
        cell = (0, 1 if link.is_self_symmetric else 0)  # such a link's diagonal is cut already
        first_only[cell] = True
        exists = neurons.existing_cells(project.network, link)
        change = (
            {"pattern": "custom", "mask": exists & ~first_only}
            if flags == "mask"
            else {flags: first_only}
        )
        project = wiring.change_link(project, link.ends, **change)
        trained, block = project.train(epochs=10), Layout(project.network).links[link.ends]
        assert block.of(trained.weights)[cell] == (
            0 if flags == "mask" else block.of(project.weights)[cell]
        )
        if link.is_self_symmetric:
            assert np.array_equal(block.of(trained.weights), block.of(trained.weights).T)
        if RULES[rule].effect is Effect.NONE:
            assert np.array_equal(trained.weights, project.weights)
        elif not (warm_up_epochs or RULES[rule].effect is Effect.STORES):
            assert not np.array_equal(trained.weights, project.weights)
        else:  # a memory stores its patterns before its first epoch
            assert not np.array_equal(trained.weights, start.weights)


def test_every_setting_has_a_title_and_help(rule):
    fields = [RULES[rule].model_fields[name] for name in RULES[rule].setting_names()]
    assert all(field.title and field.description for field in fields)


def with_rows(columns, rows):
    return [column.but(values=column.values[rows]) for column in columns]


def with_twin(columns, difference):
    first = next(column for column in columns if column.role == "input")
    if first.is_text:
        return [*columns, first.but(name="twin")]
    noise = np.random.default_rng(0).normal(0, difference, first.values.size)
    return [*columns, first.but(name="twin", values=first.values + noise)]


def with_constant(columns, role):
    return [c.but(values=c.values * 0 + c.values[0]) if c.role == role else c for c in columns]


AWKWARD = {
    "singular": lambda columns: with_twin(columns, 0),
    "ill-conditioned": lambda columns: with_twin(columns, 1e-9),
    "duplicate rows": lambda columns: with_rows(columns, [0, -1, 1] * 8),
    "a constant input": lambda cs: [*cs, Column(name="c", values=np.full(cs[0].values.size, 1.0))],
    "constant inputs": lambda columns: with_constant(columns, "input"),
    "constant targets": lambda columns: with_constant(columns, "target"),
    "one sample": lambda columns: with_rows(columns, [1]),
    "more weights than samples": lambda columns: with_rows(columns, [1, -1]),
}


@pytest.mark.parametrize("awkward", AWKWARD)
def test_awkward_data_gives_a_sound_answer_or_a_sentence(rule, awkward):
    if not RULES[rule].problem.needs_data:
        pytest.skip("it learns from no table")
    usual = example_for(rule).data
    table = usual.table.but(columns=tuple(AWKWARD[awkward](usual.table.columns)))
    try:
        data = Dataset.prepare(table, UNSPLIT, usual.scaling)
        trained = template_for(rule).build(Project(), data, rule).train(epochs=20)
    except InputError as refusal:
        # Only data with next to nothing in it may be turned away.
        assert awkward not in ("singular", "ill-conditioned", "a constant input"), refusal
        assert str(refusal).endswith(".")
        return
    assert trained.run.stopped_by != "diverged" or RULES[rule].why_it_diverges
    assert np.isfinite(errors(trained)).all()
    if RULES[rule].problem.has_states:
        assert all(np.isfinite(states).all() for states in unit_states(trained).values())
    else:
        assert np.isfinite(outputs(trained.network, trained.kept_weights, data.inputs)).all()
