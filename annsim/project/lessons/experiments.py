"""Applying a lesson's set-ups and experiments to a project, by ordinary edits."""

import numpy as np

from annsim.bench.presets import preset_bench
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import GENERATORS
from annsim.data.examples.samples import SAMPLES
from annsim.data.patterns import unsplit
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Split
from annsim.data.steps.apply import with_shaping_steps
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.edits import control, wiring
from annsim.project.edits.setup import (
    reset,
    with_data,
    with_recipe_settings,
    with_seed,
    with_stages,
    with_weights,
)
from annsim.project.edits.textbook import with_textbook
from annsim.project.faults import find_faults
from annsim.project.lessons.column_names import named_in_notation
from annsim.project.lessons.starts import project_at
from annsim.project.lessons.variants import variant_of
from annsim.project.project import Project
from annsim.project.templates.feedback import with_patterns_stored
from annsim.project.templates.registry import template_for, template_named
from annsim.project.values.lesson import Experiment, Lesson, LessonData, Setup
from annsim.project.values.recipe import Stage, rule_names
from annsim.project.values.starting_point import StartingPoint
from annsim.project.values.words import in_current_language
from annsim.rules.base import Effect


def with_lesson_start(project: Project) -> Project:
    """The project returned to its lesson's start.

    A homework returns to the student's own variant. Notes, answers, past runs and studies stay.
    """
    lesson = project.lesson or Lesson()
    if lesson.assignment and lesson.assignment.start:
        fresh = variant_of(lesson.assignment, project.work.number if project.work else "")
        return _in_place_of(project, fresh.but(stickies=project.stickies))
    if isinstance(lesson.start, StartingPoint):
        return _in_place_of(project, project_at(lesson.start).but(stickies=project.stickies))
    if lesson.start:
        fresh = apply_setup(Project(), lesson.start)
        is_memory = fresh.stage.rule.effect is Effect.STORES and not find_faults(fresh)
        return _in_place_of(project, with_patterns_stored(fresh) if is_memory else fresh)
    return reset(project)


def _in_place_of(project: Project, fresh: Project) -> Project:
    kept = ("lesson", "notes", "work", "past_runs", "studies")
    return fresh.but(**{name: getattr(project, name) for name in kept})


def with_experiment_setup(project: Project, experiment: Experiment) -> Project:
    """The project set up for an experiment.

    Unless the experiment is `from_here`, the lesson is restored first, so the outcome does not
    depend on earlier edits.
    """
    start = project if experiment.from_here else with_lesson_start(project)
    if isinstance(setup := experiment.setup, Setup):
        return apply_setup(start, setup)
    fresh = project_at(setup).but(stickies=project.stickies, views=setup.views or start.views)
    return _in_place_of(project, fresh)


def apply_setup(project: Project, setup: Setup) -> Project:
    """The project with all the changes of a `Setup` made."""
    if setup.bench or (project.bench and not (setup.data or setup.template)):
        project = _with_bench_and_controller(project, setup)
    else:
        project = _rewired(_with_data_and_network(project, setup), setup)
        if setup.rule is not None:
            project = with_stages(project, rule_names(setup.rule))
        if setup.textbook is not None:
            project = with_textbook(project, setup.textbook)
        project = with_recipe_settings(project, setup.settings)
    if setup.seed is not None:
        project = with_seed(project, setup.seed)
    if setup.weights is not None:
        if len(setup.weights) != project.network.n_weights:
            raise InputError(_("That button was made for another network."))
        project = with_weights(project, np.array(setup.weights))
    if setup.weight_factor is not None:
        project = with_weights(project, setup.weight_factor * project.weights)
    return project if setup.views is None else project.but(views=setup.views)


def _with_bench_and_controller(project: Project, setup: Setup) -> Project:
    if setup.bench is not None:
        project = control.with_bench(project, preset_bench(setup.bench))
    project = control.change_bench(project, **setup.trial)
    if setup.rule is not None:
        project = control.with_controller(project, setup.rule)
    return control.with_control_settings(project, setup.settings)


def _with_data_and_network(project: Project, setup: Setup) -> Project:
    data = None if setup.data is None else named_in_notation(_dataset(setup.data))
    if setup.template is not None:
        template = template_named(setup.template)
        rule = rule_names(setup.rule)[-1] if setup.rule else None
        return template.build(
            project, data or named_in_notation(template.example()), rule, setup.hidden
        )
    if data is not None:
        # With no rows held out, a trained network keeps its weights, so that a lesson can show new
        # rows overwriting what was learned.
        keeps_weights = project.trained and not data.subsets.any()
        project = project.but(data=data, run=None) if keeps_weights else with_data(project, data)
    if setup.hidden is not None and project.data is not None:
        network = template_for(project.stage.rule.name).network(project.data, setup.hidden)
        project = wiring.with_network(project.but(start_weights=None), network)
    if setup.network is not None:
        names = {layer.name: _(layer.name) for layer in setup.network.layers}
        project = wiring.with_network(project, wiring.renamed(setup.network, names))
        # use the rule's defaults: the old settings were for another network
        if setup.rule is not None:
            project = project.but(recipe=tuple(map(Stage.of, rule_names(setup.rule))), run=None)
    return project


def _rewired(project: Project, setup: Setup) -> Project:
    def name_at(place: int) -> str:
        if place >= len(project.network.layers):
            raise InputError(_("That button was made for another network."))
        return project.network.layers[place].name

    for layer in setup.layers:
        project = wiring.change_layer(project, name_at(layer.at), **layer.to)
    for link in setup.links:
        ends = name_at(link.source), name_at(link.target)
        if project.network.link(*ends) is None:
            project = wiring.connect(project, *ends)
        project = wiring.change_link(project, ends, **link.to)
    return project


def _dataset(source: LessonData) -> Dataset:
    if source.generator is not None:
        if source.generator not in GENERATORS:
            raise InputError(_("There is no data set {name}.").format(name=source.generator))
        usual = GENERATORS[source.generator].checked(**source.options).generate()
    elif source.sample is not None:
        if source.sample not in SAMPLES:
            raise InputError(_("There is no data set {name}.").format(name=source.sample))
        usual = SAMPLES[source.sample].load()
    else:
        usual = unsplit(_typed_table(source))
    table = usual.table.but(name=in_current_language(source.name) or usual.table.name)
    targets = [column.name for column in table.targets]
    if source.targets == ():
        table = table.without_targets().with_roles((), [*targets, *source.ignore])
    elif source.targets or source.ignore or source.task:
        table = table.with_roles(source.targets or targets, source.ignore, task=source.task)
    elif not (source.scaling or source.split or source.lags or source.shaping):
        return usual.but(table=table)
    table = with_lags(table, source.lags) if source.lags else table
    table = with_shaping_steps(table, source.shaping) if source.shaping else table
    split = Split.parse(source.split) if source.split else usual.split
    return Dataset.prepare(table, split, source.scaling or usual.scaling)


def _typed_table(source: LessonData) -> Table:
    """The table of a lesson's matrices P and T."""
    columns = [
        Column.checked(name=f"{letter}{i}" if len(rows) > 1 else letter, role=role, values=row)
        for letter, role, rows in (("p", "input", source.P), ("y", "target", source.T))
        for i, row in enumerate(rows, 1)
    ]
    return Table.checked(columns=tuple(columns))
