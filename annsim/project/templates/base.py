"""The `Template` class, and the common parts that templates are built from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from annsim.data.adapting import adapted, as_set_up
from annsim.data.dataset import Dataset
from annsim.data.label_roles import with_labels_only
from annsim.data.sequences.lags import with_usual_lags
from annsim.data.sequences.noticing import as_plain_rows
from annsim.data.split import Subset
from annsim.network.model import Network
from annsim.project.edits import setup
from annsim.project.edits.textbook import with_recipe_by_hand, with_textbook, with_textbook_again
from annsim.project.model import needs_targets
from annsim.project.project import Project
from annsim.project.values.recipe import Stage
from annsim.rules.problems import Unlabelled

Hidden = Sequence[int] | None  # the sizes of the hidden layers; None leaves them to the template
Recipe = tuple[Stage, ...]


@dataclass(frozen=True)
class Template:
    """A ready-made network and recipe.

    It is sized to fit the project's data, or brings example data to a project that has none.
    """

    name: str
    title: str
    summary: str
    chapter: str  # a key of `lessons.catalogue.CHAPTERS`, under which the palette lists it
    order: int  # its rank among all the templates
    example: Callable[[], Dataset]  # the data for a project that has none
    network: Callable[[Dataset, Hidden], Network]
    recipe: Callable[[Network, Dataset, str | None], Recipe]  # for the named rule, if any
    # gives data the roles, lags, coding and split that it needs: see `suited`
    recode: Callable[[Dataset], Dataset] = lambda data: data
    weights: Callable[[Network], np.ndarray] | None = None  # fixed weights, in place of random ones
    # if so, its example suits no other template, and their examples do not suit it
    has_own_kind_of_data: bool = False
    is_main: bool = False  # the main template of its family, which the palette always shows
    is_offered: bool = True  # in the palette; otherwise it is only reached through its rules
    # the recipe under textbook arithmetic, where the usual one cannot be worked by hand
    textbook_recipe: Callable[[Dataset], Recipe] | None = None

    def apply(self, project: Project, rule: str | None = None) -> Project:
        """An untrained project with this template's network, for the project's data if any."""
        if project.data is None:
            return self.build(project, self.example(), rule)
        built = self.build(project, self.suited(project.data, rule), rule)
        return self.rebuilt_for_textbook(with_textbook_again(built, project), rule)

    def rebuilt_for_textbook(
        self, project: Project, rule: str | None = None, hidden: Hidden = None
    ) -> Project:
        """This template's project, with its sizes, rule and rates chosen for the unscaled rows.

        A project without textbook arithmetic is returned as it is.
        """
        if not project.is_textbook:
            return project
        again = with_textbook(self.build(project, project.dataset, rule, hidden))
        again = again.but(textbook=project.textbook and project.textbook.but(usual_recipe=()))
        if self.textbook_recipe is None or rule is not None:
            return again
        return with_recipe_by_hand(again, self.textbook_recipe(project.dataset))

    def suited(self, data: Dataset, rule: str | None = None) -> Dataset:
        """The data as this template needs it, derived from the user's own set-up alone."""
        data = as_set_up(data)
        if data.scaling == "kept":  # which suits only the network that it came with
            data = data.with_scaling("mapminmax")
        recoded = adapted(data, lambda own: self.recode(self._with_roles(own, rule)))
        return adapted(recoded, with_usual_lags)

    def _with_roles(self, data: Dataset, rule: str | None) -> Dataset:
        """The data with a target that is a quantity as an input, if the recipe needs no target."""
        table = data.table
        if table.lags == {} and not needs_targets(_example_project(self, rule)):
            table = as_plain_rows(table)
        if only_labels_targets(_example_project(self, rule)):
            table = with_labels_only(table)
        return data if table == data.table else data.with_table(table)

    def build(
        self, project: Project, data: Dataset, rule: str | None, hidden: Hidden = None
    ) -> Project:
        """An untrained project for `data` just as it is, with the notes and seed of `project`."""
        network = self.network(data, hidden)
        blank = Project(
            notes=project.notes,
            lesson=project.lesson,
            work=project.work,
            stickies=project.stickies,
            seed=project.seed,
            views=project.views,
            past_runs=project.past_runs,
            studies=project.studies,
            model_table=project.model_table,
            class_weights=project.class_weights,
            data=data,
        )
        given = self.weights(network) if self.weights else None
        return blank.but(
            network=network,
            weights=setup.seeded_weights(blank, network) if given is None else given,
            start_weights=given,
            recipe=_shuffled(self.recipe(network, data, rule), data),
        )


def is_ordinary_table(data: Dataset) -> bool:
    """Whether the rows are measurements to generalise from: some are held out, in no order of time.

    The others are a sequence, or the rows of a lesson or a hand calculation, for which a rule keeps
    the settings of the textbook.
    """
    return data.rows(Subset.validation).size > 0 and not data.is_sequence


def _shuffled(recipe: Recipe, data: Dataset) -> Recipe:
    """The recipe with an ordinary table's rows in random order, since they may be stored sorted."""
    return tuple(
        stage.with_settings({"order": "trainr"})
        if stage.settings().get("order") == "trainc" and is_ordinary_table(data)
        else stage
        for stage in recipe
    )


@cache
def _example_project(template: Template, rule: str | None) -> Project:
    return template.build(Project(), template.example(), rule)


def only_labels_targets(project: Project) -> bool:
    """Whether the recipe learns from the inputs alone, so that targets serve only as labels."""
    return all(issubclass(stage.rule.problem, Unlabelled) for stage in project.recipe)


def fixed_recipe(*rules: str, **settings: Any) -> Callable[[Network, Dataset, str | None], Recipe]:
    """A recipe builder with fixed rules and settings, which do not depend on the data."""
    return lambda _network, _data, named: tuple(
        Stage.of(rule, **settings) for rule in ([named] if named else rules)
    )


def n_training_rows(data: Dataset) -> int:
    """The number of training rows, but at least 1, so that it can serve as a layer's size."""
    return max(data.rows(Subset.training).size, 1)
