"""Which rules suit a project's network, and why the others do not."""

from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.registry import RULES


def refusal_reasons(project: Project) -> dict[str, str]:
    """For each rule, the reason why it could not train this project, or "" if it could.

    A fault that all the rules share, such as a missing link, is left out.
    """
    alone = project.but(recipe=(project.stage,), run=None)
    sentences = {
        name: [fault.sentence for fault in find_faults(setup.with_rule(alone, name))]
        for name in RULES
    }
    needs_data = project.stage.rule.problem.needs_data
    alike = [set(sentences[name]) for name in RULES if RULES[name].problem.needs_data == needs_data]
    common = set.intersection(*alike)
    return {
        name: next((sentence for sentence in found if sentence not in common), "")
        for name, found in sentences.items()
    }
