"""Commands for data whose rows are time steps."""

from annsim.gui.actions.base import DATA, Action, Group
from annsim.gui.document import Document
from annsim.gui.forecast_dialog import ForecastDialog
from annsim.gui.lag_dialog import choose_lags
from annsim.i18n import N_
from annsim.project.forecast import can_run_free


def _has_rows(document: Document) -> bool:
    return document.project.data is not None and document.project.data.table.n_rows > 1


GROUPS = (
    Group(
        DATA,
        32,
        [
            Action("lags", N_("Choose lags…"), lambda w: choose_lags(w, w.document), "", _has_rows),
            Action(
                "forecast",
                N_("Forecast…"),
                lambda w: ForecastDialog(w, w.document.project).open(),
                "",
                lambda d: can_run_free(d.project),
            ),
        ],
    ),
)
