"""Every template, by name, in the order of the course."""

from annsim.discovery import modules_of
from annsim.project.project import Project
from annsim.project.templates.base import Template
from annsim.rules.registry import rule_named

_found: list[Template] = [
    template
    for module in modules_of("annsim.project.templates")
    if module.__name__ != __name__
    for template in getattr(module, "TEMPLATES", ())
]
TEMPLATES = {template.name: template for template in sorted(_found, key=lambda t: t.section)}


def template_for(rule_name: str) -> Template:
    return TEMPLATES[rule_named(rule_name).template]


def example_for(rule_name: str) -> Project:
    """A small project that a rule can learn, ready to train."""
    return template_for(rule_name).apply(Project(), rule_name)
