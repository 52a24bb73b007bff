"""The dialog that sets a sequence's horizon, and overrules its season, scale and differences."""

from functools import partial
from typing import NamedTuple, Self

from PySide6.QtWidgets import QGridLayout, QWidget

from annsim.data.adapting import own_setup
from annsim.data.column import number_text
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import horizon_of
from annsim.data.sequences.lags import with_horizon
from annsim.data.steps.apply import with_declined, with_shaping_steps, with_step
from annsim.data.steps.kinds import Differences, Season, Shaping, ShapingKind, Transformation
from annsim.data.steps.typed import with_series_steps
from annsim.data.table import Table
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.pages.data.series_plot import series_targets
from annsim.gui.pages.data.step_dialogs import TableDialog, titled
from annsim.gui.state.data_changes import TableChange
from annsim.gui.widgets.basic import ComboBox
from annsim.i18n import N_, _

AUTO, NONE = "auto", "none"
SEASONS = {
    AUTO: N_("Automatic"),
    NONE: N_("No season"),
    "subtract": N_("Of a steady size"),
    "divide": N_("Growing with the series"),
}
SCALES = {AUTO: N_("Automatic"), NONE: N_("No transform"), "log": N_("Log")}
SCALES |= {"log1p": N_("Log of 1 + x"), "sqrt": N_("Square root")}
DIFFERENCES = {AUTO: N_("Automatic"), NONE: N_("The values"), "changes": N_("Their changes")}


class SeriesChoices(NamedTuple):
    """What the user has fixed of the steps of a sequence's targets."""

    season: str
    periods: str  # as typed, such as "7, 365.25"
    scale: str
    differences: str

    @classmethod
    def of(cls, steps: tuple[Shaping, ...], table: Table) -> Self:
        """The choices that some steps of the user's own amount to."""
        own = [step for step in steps if step.column == series_targets(table)[0].name]

        def usual(kind: ShapingKind) -> str:
            return NONE if kind in table.declined else AUTO

        seasons = [step for step in own if isinstance(step, Season)]
        kinds = ("divide" if season.is_multiplicative else "subtract" for season in seasons)
        functions = (step.function for step in own if isinstance(step, Transformation))
        return cls(
            next(kinds, usual("season")),
            ", ".join(number_text(season.period) for season in seasons),
            next(functions, usual("transformation")),
            "changes" if any(isinstance(s, Differences) for s in own) else usual("differences"),
        )

    def applied_to(self, table: Table, own: tuple[Shaping, ...]) -> Table:
        """The table with these steps on its targets, and the user's `own` on its inputs."""
        names = [each.name for each in series_targets(table)]
        table = with_shaping_steps(table, [step for step in own if step.column not in names])
        choices: dict[ShapingKind, str] = {
            "season": self.season,
            "transformation": self.scale,
            "differences": self.differences,
        }
        table = with_declined(table, (kind for kind in choices if choices[kind] == NONE))
        for name in names if self.scale not in (AUTO, NONE) else ():
            table = with_step(table, Transformation.checked(column=name, function=self.scale))
        sign = "x" if self.season == "divide" else ""
        periods = self.periods.replace("，", ",").split(",") if self.periods else []
        seasons = [f"{name}={sign}{period.strip()}" for name in names for period in periods]
        return with_series_steps(table, seasons, names if self.differences == "changes" else ())


class SeriesDialog(TableDialog):
    """Asks for what is otherwise left to the automatic fit."""

    def __init__(self, parent: QWidget, jobs: Jobs, data: Dataset) -> None:
        table = data.table
        super().__init__(parent, jobs, table, _("Season, scale and horizon"), _("Change"))
        self._own = own_setup(data).shaping or ()  # without the steps that a fit has added
        self._first = first = SeriesChoices.of(self._own, table)
        spacing = table.timeline.spacing
        usual = f"{spacing.periods[0]:.4g}" if spacing and spacing.periods else ""
        self.season = self._choice(_("Season"), SEASONS, first.season)
        self.periods = self.field(_("Steps in a season"), first.periods or usual, "12")
        self.scale = self._choice(_("Scale of the values"), SCALES, first.scale)
        self.differences = self._choice(_("The network learns"), DIFFERENCES, first.differences)
        ahead = horizon_of(table.but(horizon=None))
        self.horizon = self.field(
            _("Horizon: how many steps ahead the models are judged"),
            str(table.horizon or ""),
            str(ahead) if ahead else _("the whole run"),
        )
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, each in enumerate([self.season, self.periods, self.scale, self.differences]):
            grid.addLayout(titled(each), *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
        self.lay_out(grid, 4, titled(self.horizon))

    def _choice(self, name: str, titles: dict[str, str], chosen: str) -> ComboBox:
        choice = ComboBox(name)
        for key, title in titles.items():
            choice.addItem(_(title), key)
        choice.setCurrentIndex(choice.findData(chosen))
        choice.currentIndexChanged.connect(self.try_out)
        return choice

    def change(self) -> TableChange | None:
        has_period = self.season.currentData() not in (AUTO, NONE)
        self.periods.setEnabled(has_period)
        choices = SeriesChoices(
            self.season.currentData(),
            self.periods.text().strip() if has_period else "",
            self.scale.currentData(),
            self.differences.currentData(),
        )
        if has_period and not choices.periods:
            return None
        return partial(self._changed, choices, self.horizon.text().strip())

    def _changed(self, choices: SeriesChoices, horizon: str, table: Table) -> Table:
        table = table if choices == self._first else choices.applied_to(table, self._own)
        steps = int(horizon) if horizon.isdecimal() and len(horizon) < 10 else 0
        return with_horizon(table, steps if horizon else None)

    def describe(self, changed: Table) -> str:
        return _(
            "Fit my data chooses whatever is left automatic, and lists it among the steps. "
            "Forecasts and scores are always in the column's own unit."
        )
