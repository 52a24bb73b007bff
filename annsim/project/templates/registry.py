"""Every template, by name, in the order of the course."""

from functools import cache

from annsim.data.adapting import as_set_up
from annsim.data.table import Table
from annsim.discovery import modules_of
from annsim.errors import InputError
from annsim.i18n import _, language, listing
from annsim.project.project import Project
from annsim.project.templates import control
from annsim.project.templates.base import Template
from annsim.rules.registry import rule_named

LARGEST_EXAMPLE = 2000  # rows

_found: list[Template] = [
    template
    for module in modules_of("annsim.project.templates")
    if module.__name__ != __name__
    for template in getattr(module, "TEMPLATES", ())
]
TEMPLATES = {template.name: template for template in sorted(_found, key=lambda t: t.order)}
TEMPLATES_WITHOUT_DATA = {"control": control.CONTROL}


def template_named(name: str) -> Template:
    if name.lower() not in TEMPLATES:
        message = _("There is no template {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=listing(TEMPLATES)))
    return TEMPLATES[name.lower()]


def _example_table(template: Template) -> Table:
    return _example_table_in(template, language())


@cache
def _example_table_in(template: Template, _language: str) -> Table:
    """A template's example, which is made once since a simulated plant is slow to make."""
    return template.example().table


def applied(template: Template, project: Project) -> Project:
    """Apply a template, replacing the data if it is another template's unsuitable example."""
    others = [it for it in TEMPLATES.values() if it.has_own_kind_of_data]
    others = list(TEMPLATES.values()) if template.has_own_kind_of_data else others
    data = project.data and as_set_up(project.data)
    if data is not None and data.is_sequence:  # a sequence suits any network for plain rows
        suits_template = not template.has_own_kind_of_data or _example_table(template).is_sequence
        others = [] if suits_template else others
    if data is not None and data.table.n_rows <= LARGEST_EXAMPLE:
        is_example = any(data.table == _example_table(other) for other in others)
        project = project.but(data=None, run=None) if is_example else project
    return template.apply(project)


def untouched_template(project: Project) -> Template | None:
    """The template whose example project this is, if it has only been trained since, or None."""
    data = project.data
    if data is None or project.lesson or data.table.n_rows > LARGEST_EXAMPLE:
        return None
    for template in TEMPLATES.values():
        if not template.has_own_kind_of_data and data.table == _example_table(template):
            fresh = template.apply(Project())
            if (fresh.network, fresh.recipe) == (project.network, project.recipe):
                return template
    return None


def template_for(rule_name: str) -> Template:
    """The template that a rule names as its usual network for a table."""
    rule = rule_named(rule_name)
    if not rule.problem.needs_data:
        raise InputError(_("{rule} does not learn from a table.").format(rule=rule_name))
    return TEMPLATES[rule.template]


def with_usual_network(project: Project, rule_name: str) -> Project:
    """An untrained project with a rule's usual network, and an example if it needs one."""
    name = rule_named(rule_name).template
    return (TEMPLATES.get(name) or TEMPLATES_WITHOUT_DATA[name]).apply(project, rule_name)


def example_for(rule_name: str) -> Project:
    """A small project that a rule can learn, ready to train."""
    return with_usual_network(Project(), rule_name)
