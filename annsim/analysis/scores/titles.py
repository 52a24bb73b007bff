"""What each score is called."""

from annsim.i18n import N_, _

SCORE_TITLES = {
    "rows": N_("rows"),
    "accuracy": N_("accuracy"),
    "precision": N_("precision"),
    "recall": N_("recall"),
    "f1": "F1",
    "auc": "AUC",
    "log_loss": N_("log loss"),
    "r": "R",
    "r2": "R²",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "mape": "MAPE %",
    "max_error": N_("largest error"),
    "coverage": N_("within the 90% interval"),
    "repeat_last_rmse": N_("RMSE, last value"),
    "free_run_rmse": N_("free-run RMSE"),
    "repeat_last_free_run_rmse": N_("free-run RMSE, last value"),
    "mean": N_("mean"),
    "variance": N_("variance"),
    "clusters": N_("clusters in use"),
    "quantisation_error": N_("quantisation error (scaled)"),
    "topographic_error": N_("topographic error"),
    "unmatched": N_("rows with no cluster"),
    "purity": N_("purity"),
}
COUNTS = ("rows", "clusters")
SHARES = (
    "accuracy",
    "precision",
    "recall",
    "f1",
    "topographic_error",
    "unmatched",
    "purity",
    "coverage",
)
IN_UNITS = ("rmse", "mae", "max_error")  # scores that are in the target's units
# y is the actual value, and ŷ the predicted.
SCORE_FORMULAS = {
    "r": "R = cov(y, ŷ) / √(var(y) · var(ŷ))",
    "r2": "R² = 1 − MSE / var(y)",
    "mse": "MSE = Σ (y − ŷ)² / n",
    "rmse": "RMSE = √MSE",
    "mae": "MAE = Σ |y − ŷ| / n",
    "mape": "MAPE = 100 · Σ |(y − ŷ) / y| / n",
}


def difference_unit(unit: str) -> str:
    """The unit of a difference between two values. An error of "3 %" would be read as relative."""
    return _("percentage points") if unit in ("%", "％") else unit
