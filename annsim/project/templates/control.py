"""The template of a control project: a bench, and the network of its controller."""

from annsim.bench.bench import Bench
from annsim.bench.preparation import Preparation
from annsim.bench.presets import preset_bench
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.project import Project
from annsim.project.values.recipe import Stage
from annsim.rules.control.base import Controller
from annsim.rules.control.networks import MOST_HIDDEN, drawn_weights
from annsim.rules.registry import RULES

CONTROLLERS = {name: rule for name, rule in RULES.items() if issubclass(rule, Controller)}
DEFAULT_CONTROLLER = "neuron_pid"


def controller_named(name: str) -> type[Controller]:
    """The controller with this name, ignoring case. An unknown name is an `InputError`."""
    if name.lower() not in CONTROLLERS:
        message = _("There is no controller {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=listing(CONTROLLERS)))
    return CONTROLLERS[name.lower()]


class ControlTemplate:
    """Builds a controller's own network. It stands beside the `Template`s, which need a table."""

    example = "bp_textbook"  # the preset for a project that has no bench; every controller suits it

    def apply(self, project: Project, rule: str) -> Project:
        """An untrained project with this controller, on the project's bench if it has one."""
        return self.build(project, project.bench or preset_bench(self.example), Stage.of(rule))

    def build(
        self, project: Project, bench: Bench, stage: Stage, hidden: int | None = None
    ) -> Project:
        """An untrained project with the notes and seed of `project`, and any tuning that holds."""
        rule = controller_named(stage.rule.name)
        if hidden is not None and rule.usual_hidden is None:
            raise InputError(_("{rule} has no hidden layer.").format(rule=stage.rule.name))
        if hidden is not None and not rule.fewest_hidden <= hidden <= MOST_HIDDEN:
            message = _("{rule} takes from {fewest} to {most} hidden neurons.")
            sizes = {"fewest": rule.fewest_hidden, "most": MOST_HIDDEN}
            raise InputError(message.format(rule=stage.rule.name, **sizes))
        network = rule.network(rule.usual_hidden or 0 if hidden is None else hidden)
        return Project(
            notes=project.notes,
            lesson=project.lesson,
            work=project.work,
            seed=project.seed,
            views=project.views if project.bench else (),
            bench=bench,
            preparation=_still_true(project, bench),
            network=network,
            weights=drawn_weights(network, project.seed),
            recipe=(stage,),
        )


def _still_true(project: Project, bench: Bench) -> Preparation | None:
    """As much of the project's preparation as holds for a bench and another controller."""
    old, known = project.bench, project.preparation
    if old is None or known is None:
        return None
    if old.fields() | {"start_gains": None} != bench.fields() | {"start_gains": None}:
        return None
    return known.but(tests=known.tests if old == bench else None, practice=None)


CONTROL = ControlTemplate()
