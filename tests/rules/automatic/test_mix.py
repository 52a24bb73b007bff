import itertools

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from annsim.data.folds import usual_folds
from annsim.engine.evaluate import outputs
from annsim.job_control import JobControl
from annsim.network.layout import Layout
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.rules.automatic.base import DesignRequest
from annsim.rules.automatic.mean import MeanModel
from annsim.rules.automatic.mix import Mixer, MixModel
from annsim.rules.automatic.mixing.gaussian import JITTER, Evidence, placed_centres
from annsim.rules.automatic.mixing.network import layers_by_role, merged
from annsim.rules.automatic.mixing.shares import stacked_shares
from annsim.rules.automatic.ridge import RidgeModel
from tests.rules.automatic.plain_tables import answers, column, data_of, designed, predictions
from tests.rules.automatic.test_plain import TABLES, THREE, X, Y, on_threads_after_pickling


def mixer_of(data):
    return Mixer(DesignRequest(data, usual_folds(data), seed=1), MixModel.network_for(data))


def held_out_error(design, data):
    targets = data.targets(design.whole.network.output_ranges())
    folds = zip(design.by_fold, usual_folds(data), strict=True)
    return np.mean(
        np.vstack([(answers(model, data) - targets)[rows] for model, rows in folds]) ** 2
    )


def test_the_merged_network_equals_the_weighted_sum_of_its_members():
    data = data_of(X * [1, 50, 0.01] + 7, Y, X[:, 2] ** 2, more=[column("k", THREE)]).recoded(
        "none"
    )
    mixer, random = mixer_of(data), np.random.default_rng(0)
    members = [each.train(mixer.examples, random, JobControl()) for each in mixer.candidates]
    assert {each.role for each in members} == {
        "output",
        "tansig",
        "poslin",
        "gaussian",
        "ramp_gaussian",
    }
    parts = [(member, random.uniform(size=2)) for member in members]
    new_rows = data.inputs * random.uniform(0.9, 1.1, data.inputs.shape)
    summed = sum(share * member.net_inputs(mixer.features.of(new_rows)) for member, share in parts)
    assert outputs(*merged(mixer.network, mixer.features, parts), new_rows) == pytest.approx(
        summed, abs=1e-7
    )


@pytest.fixture
def evidence():
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(25, 3)), random.normal(size=(25, 2))
    return Evidence(points, targets, random.normal(size=(6, 3)), owners=np.array([0, 1, 0]))


def test_the_evidence_is_the_density_of_a_gaussian_process(evidence):
    def minus_log_posterior(settings):
        def kernel(a, b):
            offsets = (a[:, None] - b) * evidence.steepness(settings)
            return np.exp(-(offsets**2).sum(axis=2) / 2)

        cross = kernel(evidence.points, evidence.centres)
        among = kernel(evidence.centres, evidence.centres) + JITTER * np.eye(6)
        shape = np.eye(25) + cross @ np.linalg.solve(among, cross.T) / np.exp(settings[1])
        noise = np.mean(evidence.targets * np.linalg.solve(shape, evidence.targets))
        density = multivariate_normal(cov=noise * shape).logpdf(evidence.targets.T).sum()
        return (settings[0] / 2) ** 2 / 2 + settings[2:] @ settings[2:] / 2 - density

    first, second = np.array([0.1, -1, 0.5, -0.3]), np.array([-0.8, 0.7, -1, 0.2])
    change = evidence.cost(second)[0] - evidence.cost(first)[0]
    assert change == pytest.approx(minus_log_posterior(second) - minus_log_posterior(first))


def test_the_gradient_of_the_evidence_equals_finite_differences(evidence):
    at = np.array([0.1, -1, 0.5, -0.3])
    slopes = [
        (evidence.cost(at + h)[0] - evidence.cost(at - h)[0]) / 2e-6 for h in 1e-6 * np.eye(4)
    ]
    assert evidence.cost(at)[1] == pytest.approx(slopes, rel=1e-5)


def test_stacking_finds_each_target_s_true_mixture_from_many_rows():
    random = np.random.default_rng(0)
    net_inputs = random.normal(size=(4, 2, 20_000)) * np.array([0, 1, 1, 1])[:, None, None]
    true = np.array([[0.2, 0], [0.5, 0], [0.3, 0], [0, 1]])
    targets = (true[..., None] * net_inputs).sum(axis=0) + random.normal(0, 0.3, (2, 20_000))
    assert stacked_shares(net_inputs, targets, "purelin") == pytest.approx(true, abs=0.02)


@pytest.mark.parametrize("table", ["a quantity", "three classes", "three groups", "a sequence"])
def test_a_fold_s_targets_reach_its_model_only_through_shares_chosen_on_other_rows(table):
    data = TABLES[table]()
    fold = usual_folds(data)[1]
    hidden = np.arange(fold[0], data.table.n_rows) if data.is_sequence else fold

    def design_with(shift):
        """The design with even shares, and the rows that each model's shares would come from."""
        mixer, judges = mixer_of(data), []
        mixer.examples.targets[hidden] = np.roll(mixer.examples.targets[hidden], shift, axis=0)

        def even_shares(_predicted, held_out):
            judges.append(np.concatenate(held_out))
            shares = np.full((len(mixer.candidates), mixer.network.n_outputs), 0.1)
            shares[-2:] = 0  # there is room for two of the penalties
            return shares

        mixer._shares = even_shares
        return mixer.design(), judges

    (before, judges), (after, _judges) = design_with(0), design_with(2)
    assert np.array_equal(before.by_fold[1].weights, after.by_fold[1].weights)
    assert not np.array_equal(before.whole.weights, after.whole.weights)
    assert judges[1].size and not np.isin(judges[1], hidden).any()


@pytest.mark.parametrize("kind", ["plain", "triplicates", "wide", "classes"])
def test_pure_noise_does_not_look_better_than_the_mean_nor_far_worse(kind):
    ratios = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        inputs, noise = (
            random.normal(size=(60, 100 if kind == "wide" else 3)),
            random.normal(size=60),
        )
        if kind == "triplicates":
            inputs, noise = inputs.repeat(3, axis=0), noise.repeat(3) + random.normal(0, 0.01, 180)
        data = data_of(inputs, np.where(noise > 0, "a", "b") if kind == "classes" else noise)
        mix, mean = (held_out_error(designed(rule, data), data) for rule in (MixModel, MeanModel))
        ratios.append(mix / mean)
    assert 0.97 < np.mean(ratios) < 1.2


@pytest.mark.parametrize(("bend", "most"), [(0, 1.2), (1, 0.3)])
def test_on_new_rows_it_matches_the_linear_model_on_a_line_and_beats_it_on_a_curve(bend, most):
    ratios = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        inputs = random.uniform(-2, 2, (1060, 3))
        targets = inputs @ [1, 2, 3] + bend * np.sin(2 * inputs[:, 0]) + random.normal(0, 0.1, 1060)
        data = data_of(inputs[:60], targets[:60])
        new = data_of(inputs[60:], targets[60:]).but(coding=data.coding)
        mix, linear = (
            np.mean((predictions(designed(rule, data).whole, new) - targets[60:]) ** 2)
            for rule in (MixModel, RidgeModel)
        )
        ratios.append(mix / linear)
    assert np.mean(ratios) < most


@pytest.mark.parametrize("n_bits", [2, 3, 6])
def test_a_truth_table_is_learned_exactly(n_bits):
    bits = np.array(list(itertools.product((0, 1), repeat=n_bits)))
    parity = bits.sum(axis=1) % 2
    data = data_of(bits, parity.astype(str))
    assert np.array_equal(predictions(designed(MixModel, data).whole, data), parity)


def test_no_centre_is_a_row_even_where_three_rows_have_a_fourth_as_their_mean():
    data = data_of(np.array(list(itertools.product(range(9), range(3)))), np.sin(np.arange(27)))
    network, weights = designed(MixModel, data).whole
    layers = layers_by_role(network)
    centres = Layout(network).links[layers["input"].name, layers["gaussian"].name].of(weights)
    assert np.abs(centres[:, None] - data.inputs).max(axis=2).min() > 1e-4


def test_each_cluster_of_three_points_gets_a_centre_near_its_mean():
    random = np.random.default_rng(0)
    clusters = 10 * np.arange(5)[:, None, None] + random.normal(size=(5, 3, 2))
    centres = placed_centres(clusters.reshape(15, 2), 5, random)
    assert centres[centres[:, 0].argsort()] == pytest.approx(clusters.mean(axis=1), abs=0.3)


def test_a_wild_input_gives_no_wild_answer():
    project = TEMPLATES["mix"].apply(Project(data=data_of(X, Y))).train()
    with pytest.warns(UserWarning):
        found = project.predict([[1e9, 0, 0], [0, -1e9, 0]])
    assert np.abs(found - Y.mean()).max() < 2 * np.ptp(Y)


@pytest.mark.parametrize("table", TABLES)
def test_training_again_remakes_the_design_however_its_tasks_were_shared(table):
    data = TABLES[table]()
    design = designed(MixModel, data, do_tasks=on_threads_after_pickling)
    assert len(design.by_fold) == len(usual_folds(data))
    assert all(np.isfinite(answers(model, data)).all() for model in [design.whole, *design.by_fold])
    assert np.array_equal(
        TEMPLATES["mix"].build(Project(seed=1), data, None).train().weights, design.whole.weights
    )


def test_a_network_that_was_sized_for_other_rows_is_filled_in():
    network = MixModel.network_for(data_of(X[:20], Y[:20]))
    data = data_of(np.column_stack([X[:, :2], X[:, 2] > 0]), Y)
    design = designed(MixModel, data, network=network)
    assert design.whole.network == network
    assert np.std(predictions(design.whole, data) - Y) < 0.3


def test_a_network_of_another_shape_is_refused_and_can_be_rebuilt():
    data = data_of(X, Y)
    assert MixModel().check_network(TEMPLATES["deep"].network(data, None), 60).rebuild
    assert MixModel().check_network(MixModel.network_for(data), 60) is None
