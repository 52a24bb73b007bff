"""The changes that simulated annealing will propose next, and which of them it will accept."""

from annsim.analysis.step.ready import take_step
from annsim.project.project import Project
from annsim.rules.stochastic.metropolis import Annealing, Proposals


def next_proposals(project: Project) -> Proposals:
    """The first proposals of the next epoch, for a project whose rule anneals."""
    rule = project.stage.rule
    assert isinstance(rule, Annealing)
    return rule.proposals_in(take_step(project)[1])
