"""The best model of the automatic fit: unlike members, mixed by how well each predicts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.folds import lists_every_case
from annsim.engine.blas_threads import blas_threads
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.automatic.base import AutomaticRule, Design, DesignRequest, FittedNetwork
from annsim.rules.automatic.many_categories import common_inputs, rare_categories_sentence
from annsim.rules.automatic.mixing.candidates import (
    COMMITTEE,
    PENALTIES_KEPT,
    MemberKind,
    candidates_for,
    layer_sizes,
    plain_candidates,
)
from annsim.rules.automatic.mixing.features import Features
from annsim.rules.automatic.mixing.members import poslin_member
from annsim.rules.automatic.mixing.method import method_sentences
from annsim.rules.automatic.mixing.network import (
    MixMember,
    Role,
    layers_by_role,
    merged,
    mix_network,
)
from annsim.rules.automatic.mixing.shares import squared_errors, stacked_shares
from annsim.rules.automatic.plain import Examples, learning_rows
from annsim.rules.refusal import Refusal

EXACT_PENALTY, EXACT_EPOCHS = 1e-3, 1000  # for a truth table


class MixModel(AutomaticRule):
    """A weighted sum of unlike models, which stand side by side in one network.

    Wolpert (1992), Neural Networks 5, 241-259; Breiman (1996), Machine Learning 24, 49-64.
    """

    name: Literal["mix"] = "mix"

    title: ClassVar = N_("Mix of networks")
    order_in_list: ClassVar = 750
    summary: ClassVar = N_(
        "Trains several unlike networks, and mixes them by how well each predicts held-out rows."
    )
    formula: ClassVar = r"n = \sum_{m} s_m \, n_m"
    symbols: ClassVar = {"m": N_("index of a member"), "s": N_("a member's share")}
    template: ClassVar = "mix"

    @classmethod
    def network_for(cls, data: Dataset) -> Network:
        return mix_network(data.coding, layer_sizes(data))

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if layers_by_role(network):
            return None
        sentence = _("{rule} needs the network of its own template.")
        return Refusal(sentence.format(rule=self.name), rebuild=True)

    def design(self, request: DesignRequest) -> Design:
        with blas_threads():
            mixer = Mixer(request, request.network or self.network_for(request.data))
            if not request.folds and lists_every_case(request.data):
                return mixer.truth_table_design()
            return mixer.design()


class Mixer:
    """The making of one mix: its rows as features, and the members that it tries on them."""

    def __init__(self, request: DesignRequest, network: Network) -> None:
        self.request, self.network = request, network
        layers = layers_by_role(network) or {}
        self.sizes: dict[Role, int] = {role: layer.size for role, layer in layers.items()}
        self.rows, *self.fold_rows = learning_rows(request)
        coded = Examples.of(request.data, network)
        n_ramps = self.sizes.get("ramps", 0)
        self.features = Features.fit(coded.inputs[self.rows], n_ramps)
        self.examples = replace(coded, inputs=self.features.of(coded.inputs))
        self.is_common = np.append(common_inputs(request.data), np.ones(n_ramps, bool))
        self.common = self.examples.with_inputs(self.is_common)
        training, random = self.common.take(self.rows), np.random.default_rng(request.seed)
        self.candidates = [
            *plain_candidates(self.features.n_inputs, chooses=bool(request.folds)),
            *candidates_for(self.sizes, self.features.only(self.is_common), training, random),
        ]

    def design(self) -> Design:
        """Train every candidate in every fold, and mix them by the other folds' predictions.

        A fold's targets reach its own model only at second hand: the members whose predictions of
        the other folds set its shares have learned from them.
        """
        held_out, learning = list(self.request.folds), self.fold_rows
        is_sequence, n_folds = self.request.data.is_sequence, len(held_out)
        if is_sequence and n_folds and (first := learning[0].size * 2 // 3) > 1:
            # The first fold has no earlier one to go by, so one is made from its own past.
            held_out, learning = [learning[0][first:], *held_out], [learning[0][:first], *learning]
        trained = self._trained([(each, rows) for rows in learning for each in self.candidates])
        count = len(self.candidates)
        members = [trained[start : start + count] for start in range(0, len(trained), count)]
        predicted = [
            np.array([member.net_inputs(inputs).T for member in own])
            for own, inputs in zip(
                members, (self.examples.inputs[r] for r in held_out), strict=True
            )
        ]

        def shares_by(folds: Sequence[int]) -> np.ndarray:
            return self._shares([predicted[k] for k in folds], [held_out[k] for k in folds])

        by_fold, every_fold = [], range(len(held_out))
        for k in every_fold[len(held_out) - n_folds :]:
            others = every_fold[:k] if is_sequence else [j for j in every_fold if j != k]
            by_fold.append(self._fold_model(members[k], shares_by(others)))
        shares = shares_by(every_fold)
        whole = self._whole_model(shares, [] if is_sequence else members)
        mean_shares = dict(zip(self.candidates, shares.mean(axis=1).tolist(), strict=True))
        choices = {f"share of {each.name}": share for each, share in mean_shares.items()}
        method = method_sentences(mean_shares, "ramps" in self.sizes)
        if not self.is_common.all():
            method.append(rare_categories_sentence())
        if not n_folds:
            method = [_("No rows could be held out, so the model is linear.")]
        return Design(whole, by_fold, method, choices)

    def truth_table_design(self) -> Design:
        """One wide network with next to no penalty: there is no noise, and no new row can come."""
        size, axes = self.sizes["poslin"], np.eye(self.features.owners.size)
        train = partial(poslin_member, size, EXACT_PENALTY, axes, epochs=EXACT_EPOCHS)
        (member,) = self._trained(
            [(MemberKind("poslin", "", train, takes_rare_categories=True), self.rows)]
        )
        whole = merged(self.network, self.features, [(member, np.ones(self.network.n_outputs))])
        sentence = _(
            "The table lists every case, so one network of {size} rectifiers learned all of it."
        )
        return Design(whole, (), [sentence.format(size=size)])

    def _trained(
        self, jobs: list[tuple[MemberKind, np.ndarray]], stage: int = 0
    ) -> list[MixMember]:
        """Each candidate, trained on its rows from a seed of its own."""
        tasks = []
        for number, (kind, rows) in enumerate(jobs):
            examples = self.examples if kind.takes_rare_categories else self.common
            tasks.append(partial(_member, kind, examples, rows, [self.request.seed, stage, number]))
        return [
            member if kind.takes_rare_categories else member.widened(self.is_common)
            for member, (kind, _rows) in zip(self.request.do_tasks(tasks), jobs, strict=True)
        ]

    def _shares(self, predicted: list[np.ndarray], held_out: list[np.ndarray]) -> np.ndarray:
        """Each candidate's share of each output, by its net inputs for some folds' rows.

        Only the best penalties take part. With no fold to go by, the linear model stands alone.
        """
        shares = np.zeros((len(self.candidates), self.network.n_outputs))
        if not predicted:
            shares[[each.name for each in self.candidates].index("linear")] = 1
            return shares
        net_inputs, activation = np.concatenate(predicted, axis=2), self.examples.activation
        targets = self.examples.targets[np.concatenate(held_out)].T
        errors = squared_errors(net_inputs, targets, activation)
        penalised = [i for i in np.argsort(errors, kind="stable") if self.candidates[i].penalty]
        kept = np.setdiff1d(np.arange(errors.size), penalised[PENALTIES_KEPT:])
        shares[kept] = stacked_shares(net_inputs[kept], targets, activation)
        return shares

    def _fold_model(self, members: list[MixMember], shares: np.ndarray) -> FittedNetwork:
        """A fold's model has one network of each kind, where the whole model has a committee."""
        sizes = dict(self.sizes)
        for role in ("poslin", "tansig"):
            if role in sizes:
                sizes[role] = max(sizes[role] // COMMITTEE, 1)
        network = mix_network(self.request.data.coding, sizes)
        parts = [
            (member, share) for member, share in zip(members, shares, strict=True) if share.any()
        ]
        return merged(network, self.features, parts)

    def _whole_model(self, shares: np.ndarray, by_fold: list[list[MixMember]]) -> FittedNetwork:
        """The model of all the rows. A committee is its networks of `by_fold`, if there are any.

        Between them, those have learned from every row. Other members are trained afresh.
        """
        parts, fresh = [], []
        for place in np.flatnonzero(shares.any(axis=1)):
            candidate, share = self.candidates[place], shares[place]
            if candidate.is_committee and by_fold:
                committee = [members[place] for members in by_fold[:COMMITTEE]]
                parts += [(member, share / len(committee)) for member in committee]
            else:
                count = COMMITTEE if candidate.is_committee else 1
                fresh += [(candidate, share / count)] * count
        trained = self._trained([(candidate, self.rows) for candidate, _share in fresh], stage=1)
        parts += zip(trained, (share for _candidate, share in fresh), strict=True)
        return merged(self.network, self.features, parts)


def _member(
    candidate: MemberKind,
    examples: Examples,
    rows: np.ndarray,
    seed: list[int],
    control: JobControl,
) -> MixMember:
    control.check()
    with blas_threads():
        return candidate.train(examples.take(rows), np.random.default_rng(seed), control)
