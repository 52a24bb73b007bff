"""The linear model of the automatic fit."""

from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from annsim.data.coding import Coding, unit_names
from annsim.formatting import short_number
from annsim.i18n import N_, _, listing
from annsim.job_control import JobControl
from annsim.rules.automatic.base import Design, DesignRequest
from annsim.rules.automatic.penalised import INNER_FOLDS, MANY_CLASSES, LinearFit, penalised_fit
from annsim.rules.automatic.plain import (
    Examples,
    PlainRule,
    filled,
    made_for_each,
    standardising,
)
from annsim.rules.building import output_activation


class RidgeModel(PlainRule):
    """Ridge regression, or for classes logistic regression with a ridge penalty.

    Hoerl and Kennard (1970), Technometrics 12, 55-67.
    """

    name: Literal["ridge"] = "ridge"

    title: ClassVar = N_("Linear model")
    order_in_list: ClassVar = 720
    summary: ClassVar = N_(
        "Linear or logistic regression, with a penalty that is chosen by leaving rows out."
    )
    formula: ClassVar = r"W = T P^{\top} (P P^{\top} + \lambda I)^{-1}"
    symbols: ClassVar = {"λ": N_("penalty on the weights")}
    template: ClassVar = "ridge"

    def design(self, request: DesignRequest) -> Design:
        network, coding = request.network or self.network_for(request.data), request.data.coding
        chooses = bool(request.folds)
        fits = made_for_each(request, network, partial(_linear_fit, chooses, request.seed))
        whole, *by_fold = (filled(network, [fit.slopes, fit.intercepts]) for fit in fits)
        if output_activation(coding) == "purelin":
            model = _("The linear model is a regression on the standardised inputs.")
        else:
            model = _("The linear model is a logistic regression on the standardised inputs.")
        penalties = fits[0].penalties
        method = [model, penalty_sentence(coding, penalties, chooses)]
        return Design(whole, by_fold, method, penalty_choices(coding, penalties))


def _linear_fit(chooses: bool, seed: int, examples: Examples, control: JobControl) -> LinearFit:
    centres, factors = standardising(examples.inputs)
    standard = replace(examples, inputs=(examples.inputs - centres) * factors)
    fit = penalised_fit(standard, chooses, seed, control)
    slopes = fit.slopes * factors
    return LinearFit(slopes, fit.intercepts - slopes @ centres, fit.penalties)


def penalty_choices(coding: Coding, penalties: np.ndarray) -> dict[str, float]:
    """The penalty by name: one for all the outputs if they agree, and otherwise one for each."""
    if np.ptp(penalties) == 0:
        return {"penalty": float(penalties[0])}
    names = (f"penalty for {name}" for name in unit_names(coding.targets))
    return dict(zip(names, penalties.tolist(), strict=True))


def penalty_sentence(coding: Coding, penalties: np.ndarray, was_chosen: bool) -> str:
    """A sentence for a paper, on what the penalty is and how it was chosen."""
    are_classes = output_activation(coding) != "purelin"
    if not was_chosen and are_classes:
        sentence = _(
            "No rows could be held out, so it has only a slight ridge penalty of {penalty}."
        )
    elif not was_chosen:
        sentence = _("No rows could be held out, so it was fitted by ordinary least squares.")
    elif are_classes and coding.n_outputs > MANY_CLASSES:
        sentence = _(
            "Its ridge penalty of {penalty} was chosen by the log loss on a held-out part of its "
            "own training rows."
        )
    elif are_classes:
        sentence = _(
            "Its ridge penalty of {penalty} was chosen by the log loss in {folds}-fold "
            "cross-validation within its own training rows."
        )
    elif penalties.any():
        sentence = _(
            "Its ridge penalty (Hoerl and Kennard, 1970) of {penalty} was chosen by leaving out "
            "each of its own training rows in turn, together with any repeats or group."
        )
    else:
        sentence = _(
            "It was fitted by ordinary least squares, since no ridge penalty clearly lowered the "
            "error when each training row was left out in turn."
        )
    values = map(short_number, penalty_choices(coding, penalties).values())
    return sentence.format(penalty=listing(values), folds=INNER_FOLDS)
