"""A small trained project of each family, on generated data."""

from functools import cache

import numpy as np

import annsim
from annsim.data.column import Column
from annsim.data.examples.generators import RandomPatterns
from annsim.data.table import Table
from annsim.project.edits import setup
from annsim.project.edits.control import with_controller
from annsim.project.lessons import catalogue
from annsim.project.project import Project, Sticky
from annsim.project.runs import past_runs
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from annsim.studies.bench_sources import open_bench
from tests.homework.classroom import finished
from tests.rules.control.benches import DELAYED

MOST_ROWS = 60
# Before it is stable, and after it has found a tour.
EPOCHS = {"art1": 1, "salesman-annealing": 150}


def from_template(name):
    template = TEMPLATES[name]
    data = RandomPatterns(count=2, side=5).generate() if name == "hopfield" else template.example()
    if data.table.n_rows > MOST_ROWS:
        rows = slice(0, None, 1 if data.is_sequence else data.table.n_rows // MOST_ROWS)
        columns = [each.but(values=each.values[rows][:MOST_ROWS]) for each in data.table.columns]
        data = data.with_table(data.table.with_columns(columns))
    return template.build(Project(), data, None).train(epochs=EPOCHS.get(name, 3))


def mixed_table():
    """Numbers with a gap, and categories."""
    random = np.random.default_rng(0)
    x, kind = random.uniform(0, 5, MOST_ROWS).round(2), np.arange(MOST_ROWS) % 3
    y = (np.sin(x) + kind + random.normal(0, 0.3, MOST_ROWS)).round(3)
    x[7] = np.nan
    kinds = Column(name="kind", kind="category", labels=("soft", "hard", "混合"), values=kind)
    return Table(
        columns=(Column(name="温度", values=x), kinds, Column(name="y", role="target", values=y))
    )


def feedforward():
    first = annsim.fit(mixed_table(), "y", hidden=3, rule="traingdx", epochs=4)
    second = setup.reset(first).train("trainlm", epochs=3).train(epochs=5, max_fail=9)
    return past_runs.keep(second, first, ())


def automatic():
    project = annsim.fit(mixed_table(), "y", small=True)
    # The mixed network would make the sample large, and holds nothing that the others do not.
    table = project.model_table
    project = project.but(model_table=table.but(models=table.models[:-1]))
    for kind, options in ("crossval", {"folds": 2}), ("importance", {"networks": 1}):
        project = annsim.with_study(project, annsim.study(project, kind, **options))
    return project


def lesson():
    notes = {"notes": "Why does $E$ fall? 为什么？", "views": ("error", "weights")}
    sticky = Sticky(text="Look here", position=(10, -40))
    return catalogue.open_lesson("bp-by-hand").train(epochs=2).but(stickies=(sticky,), **notes)


def homework():
    return finished("0042")


def paused():
    """Inside an epoch, with a momentum and a shuffled order to remember."""
    project = annsim.fit(mixed_table(), "kind", hidden=3, rule="adam", epochs=2, batch_size=8)
    trainer = Trainer(setup.with_settings(project, {"epochs": 50}))
    trainer.advance(2)
    return trainer.snapshot()


def _part_way(bench, controller):
    trainer = Trainer(with_controller(open_bench(bench), controller))
    trainer.advance(25)
    return trainer.snapshot()


def control():
    """Inside a trial, with an identifier and the past of a loop to remember."""
    return _part_way(DELAYED.but(steps=60, load=[(9, 0.1)], gain=[(30, 2)]), "drnn_pid")


def control_of_model():
    u = np.random.default_rng(0).uniform(0, 1, MOST_ROWS)
    log = {"u": u, "y": np.convolve(u, [0, 1, 0.5, 0.2])[:MOST_ROWS]}
    model = annsim.fit(log, "y", lags={"u": [1], "y": [1]}, hidden=2, rule="trainlm", epochs=9)
    return _part_way({"model": model, "steps": 60}, "predictive")


BUILDERS = {each.__name__: each for each in (feedforward, automatic, lesson, paused)}
ON_A_BENCH = {each.__name__: each for each in (control, control_of_model)}
HANDED_IN = {"homework": homework}
TEMPLATE_OF = {
    "single_layer": "perceptron",
    "radial": "rbf_kmeans",
    "lagged": "lagged_bp",
    "recurrent": "drnn",
    "memory": "hopfield",
    "salesman": "salesman-annealing",
    "boltzmann": "boltzmann",
    "map": "sofm",
    "art": "art1",
}
FAMILIES = [*BUILDERS, *TEMPLATE_OF]  # those with a table


@cache
def project_of(name):
    """`name` is a family's or a template's."""
    build = (BUILDERS | ON_A_BENCH | HANDED_IN).get(name)
    return build() if build else from_template(TEMPLATE_OF.get(name, name))
