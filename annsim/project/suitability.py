"""Which rules suit a project's network, and why the others do not."""

from annsim.project.edits import setup
from annsim.project.edits.control import with_controller
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.values.recipe import rule_names
from annsim.rules.registry import RULES


def is_on_bench(project: Project) -> bool:
    """Whether a bench poses the project's problem, in place of a table.

    The rule then brings its own network, which is not drawn by hand.
    """
    return project.bench is not None and not project.stage.rule.problem.needs_data


def with_chosen_rule(project: Project, name: str, index: int | None = None) -> Project:
    """The project after a choice from the list of rules, for the stage at `index`."""
    if is_on_bench(project):
        return with_controller(project, name)
    return setup.with_rule(project, name, index)


def with_chosen_recipe(project: Project, recipe: str) -> Project:
    """The project with a recipe that was typed, such as "ga+trainlm" or "bp_pid"."""
    names = rule_names(recipe)
    if len(names) == len(project.recipe) == 1:
        return with_chosen_rule(project, names[0])
    return setup.with_stages(project, names)


def refusal_reasons(project: Project) -> dict[str, str]:
    """For each rule on offer, the reason why it could not train this project, or "" if it could.

    A fault that all the rules share, such as a missing link, is left out.
    """
    alone = project.but(recipe=(project.stage,), run=None)
    needs_data = project.stage.rule.problem.needs_data
    alike = [name for name in RULES if RULES[name].problem.needs_data == needs_data]
    sentences = {
        name: [fault.sentence for fault in find_faults(with_chosen_rule(alone, name))]
        for name in (alike if is_on_bench(project) else RULES)
    }
    common = set.intersection(*(set(sentences[name]) for name in alike))
    return {
        name: next((sentence for sentence in found if sentence not in common), "")
        for name, found in sentences.items()
    }
