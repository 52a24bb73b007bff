"""The targets as the output neurons give them, which for a series may be such as Δln(sales*)."""

from annsim.data.coding import ColumnCoding
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.model import learned_targets
from annsim.project.project import Project


def named_as_learned(project: Project) -> tuple[ColumnCoding, ...]:
    """The learned targets' codings, each under the name of what `Model.decode` gives for it."""
    named = []
    for coding in learned_targets(project):
        table = project.dataset.table
        steps = table.series_steps(table.column(coding.name))
        named.append(coding.but(name=steps.notation(coding.name)) if steps else coding)
    return tuple(named)


def check_gives_own_values(project: Project) -> None:
    """Refuse a model whose answer means nothing without the time and the history of its row."""
    for own, learned in zip(learned_targets(project), named_as_learned(project), strict=True):
        if own.name != learned.name:
            message = _(
                "The network gives {form}, so a made-up row has no value of {name}; to try other "
                "inputs, plan them in the forecast."
            )
            raise InputError(message.format(form=learned.name, name=own.name))
