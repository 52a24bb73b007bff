import numpy as np
import pytest
from scipy.stats import binom

import annsim
from annsim.analysis.diagnosis import symptoms
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.diagnosis.fixes import resized, trial_score
from annsim.analysis.diagnosis.patterns import CHANCE, GainOverMean, shows_pattern
from annsim.analysis.diagnosis.run_status import stop_summary, trend
from annsim.analysis.diagnosis.time_series import time_series_hint
from annsim.data.examples.generators import GENERATORS, Spirals, TypedFunction, Xor
from annsim.data.split import Split, Subset
from annsim.project.edits import setup, wiring
from annsim.project.lessons import catalogue
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer, train
from annsim.project.templates.registry import TEMPLATES
from annsim.studies.fitting.fit import build, fit
from tests.project.templates.test_default_runs import TABLES, score
from tests.support import dataset, project_for, wavy_project

X = np.linspace(-1, 1, 60)[:, None]


def overshooting():
    return wavy_project("traingd", lr=5)


def overshooting_for_a_few_epochs():
    return wavy_project("traingd", lr=5, epochs=10)


def summed_error_at_the_usual_rate():
    return wavy_project("traingd", perf="sse", lr=1)


def huge_start_weights():
    project = project_for(dataset(X, np.sin(3 * X)), [6], "traingd")
    return setup.with_weights(project, np.tile([40.0, 70, 60], 7)[:19] * np.repeat([1, 0], [12, 7]))


def too_few_neurons():
    return project_for(TypedFunction().generate(), [1])


def zero_start():
    project = project_for(Xor().generate(), [4])
    return setup.with_weights(project, np.zeros(project.weights.size))


def tiny_rate():
    return wavy_project("traingd", lr=1e-5)


def memorising_noise():
    random = np.random.default_rng(0)
    data = dataset(X, X + random.normal(0, 0.3, X.shape), Split(validation=50, test=0))
    return project_for(data, [25], max_fail=0, epochs=100)


def targets_above_one():
    project = project_for(dataset(X, 2 + np.sin(3 * X)), [5])
    return wiring.change_layer(project, "Output", activation="logsig")


def linear_hidden_layer():
    return wiring.change_layer(wavy_project(), "Hidden 1", activation="purelin")


def cut_short():
    return wavy_project("trainlm", epochs=2)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (overshooting, "divergence"),
        (overshooting_for_a_few_epochs, "divergence"),
        (summed_error_at_the_usual_rate, "divergence"),
        (huge_start_weights, "saturation"),
        (too_few_neurons, "plateau"),
        (zero_start, "plateau"),
        (tiny_rate, "plateau"),
        (memorising_noise, "overfitting"),
        (targets_above_one, "unreachable_targets"),
        (linear_hidden_layer, "all_linear"),
        (cut_short, "still_falling"),
    ],
)
def test_a_finding_is_named_and_its_fix_helps(make, name):
    ill = train(make())
    finding = diagnose(ill)
    assert finding.name == name
    assert trial_score(train(finding.fix.edit(ill))) < 0.9 * trial_score(ill)


def test_unscaled_data_is_fixed_by_scaling_it():
    ill = train(project_for(dataset(500 * X, 300 * np.sin(3 * X)), [], "traingd"))
    finding = diagnose(ill)
    assert (finding.name, finding.fix.label) == ("divergence", "Scale the data")
    assert train(finding.fix.edit(ill)).run.stopped_by != "diverged"


@pytest.mark.parametrize(
    ("make", "name"),
    [(targets_above_one, "unreachable_targets"), (linear_hidden_layer, "all_linear")],
)
def test_a_hopeless_set_up_is_named_before_training(make, name):
    finding = diagnose(make())
    assert finding.name == name
    assert diagnose(finding.fix.edit(make())) is None


def test_nothing_is_said_of_an_empty_project_or_a_paused_run():
    trainer = Trainer(tiny_rate())
    trainer.advance(until_epoch=50)
    assert diagnose(Project()) is None and diagnose(trainer.snapshot()) is None


def test_the_saturated_share_is_that_of_the_tanh_slopes():
    project = project_for(dataset(X, X), [2])
    project = setup.with_weights(project, [6, 0.5, 0, 0, 1, 1, 0])
    slopes = 1 / np.cosh(X * [6, 0.5]) ** 2
    assert symptoms.saturated_share(project) == np.mean(slopes < 0.01) > 0.2


def test_the_test_rows_change_no_diagnosis():
    ill = tiny_rate()
    *inputs, target = ill.data.table.columns
    spoiled = target.but(values=np.where(ill.data.subsets == Subset.test, 1e3, target.values))
    other = ill.but(data=ill.data.but(table=ill.data.table.but(columns=(*inputs, spoiled))))
    first, second = diagnose(train(ill)), diagnose(train(other))
    assert (first.sentence, first.fix.label) == (second.sentence, second.fix.label)


@pytest.mark.parametrize("generator", ["xor", "circles", "moons", "function"])
@pytest.mark.parametrize("template", ["bp", "deep"])
def test_a_template_raises_no_alarm(template, generator):
    project = TEMPLATES[template].build(Project(), GENERATORS[generator]().generate(), None)
    assert diagnose(project) is None and diagnose(train(project)) is None


@pytest.mark.parametrize(
    "name", ["classification/iris", "regression/concrete", "proben1/diabetes1-train"]
)
def test_a_usual_fit_of_real_data_raises_no_alarm(shared_data, name):
    assert diagnose(fit(shared_data / f"{name}.csv", hidden=10)) is None


@pytest.mark.parametrize(
    ("lr", "word"), [(0.05, "still falling."), (1e-7, "levelled off."), (5, "growing.")]
)
def test_the_trend_of_a_run_is_put_into_words(lr, word):
    assert trend(train(wavy_project("traingd", lr=lr, epochs=12))).endswith(word)


def tank(clock="time"):
    valve, level = np.repeat(np.random.default_rng(0).uniform(size=12), 8), [0.5]
    for opening in valve[:-1]:
        level.append(0.9 * level[-1] + 0.1 * opening)
    return {clock: 30.0 * np.arange(valve.size), "valve": valve, "level": level}


def test_a_logged_plant_is_told_from_numbered_experiments_and_given_its_past():
    logged = annsim.fit(tank(), "level", ignore="time", hidden=3)
    cured = diagnose(logged).fix.edit(logged).train()
    assert annsim.metrics(cured)["level"]["test"]["r2"] > 0.9 and cured.data.is_sequence
    numbered, order = tank("run"), np.random.default_rng(0).permutation(96)
    assert "earlier values of valve" in time_series_hint(
        build(numbered, "level", ignore="run").data
    )
    numbered |= {name: np.take(numbered[name], order) for name in ("valve", "level")}
    assert time_series_hint(build(numbered, "level", ignore="run").data) is None


def test_an_error_that_fell_and_then_rose_is_not_called_a_plateau():
    fitted = wavy_project("traingd", epochs=3000, max_fail=0).train()
    relapsed = fitted.train(lr=5, epochs=3004)
    assert not symptoms.has_blown_up(relapsed) and diagnose(relapsed).name == "divergence"


def test_a_poor_fit_that_validation_cut_short_is_not_called_a_plateau():
    spirals = TEMPLATES["bp"].build(Project(), Spirals().generate(), "trainlm", [6, 6])
    stopped = spirals.train(mu=0.001, max_fail=6)
    assert stopped.run.stopped_by == "validation"
    assert diagnose(stopped).name == "stopped_early"


def test_a_run_that_reaches_its_limit_while_diverging_says_so():
    line = catalogue.open_lesson("linear-error-surface").train(lr=1, epochs=50)
    assert line.run.stopped_by == "epochs" and "diverging" in stop_summary(line)


def test_a_sorted_table_in_its_stored_order_is_cured_by_shuffling():
    stored = build(TABLES["three classes"], rule="nlms", order="trainc", alpha=0.5).train()
    finding = diagnose(stored)
    assert (finding.name, finding.fix.label) == ("stored_order", "Shuffle the rows")
    assert score(stored) < 0.8 < 0.9 < score(train(finding.fix.edit(stored)))


@pytest.mark.parametrize(
    ("rule", "table", "name", "cure"),
    [
        ("associator", "curved", "behind_least_squares", "Use associator_pinv"),
        ("associator_pinv", "two classes", "left_out_target", "Use a BP network"),
        ("hebb", "curved", "divergence", "Use oja"),
        ("drnn", "curved", "no_time_series", "Use a BP network"),
        ("drnn", "three classes", "no_time_series", "Use a BP network"),
    ],
)
def test_a_rule_that_does_not_suit_a_table_is_told_which_does(rule, table, name, cure):
    finding = diagnose(train(build(TABLES[table], rule=rule)))
    assert (finding.name, finding.fix.label) == (name, cure)
    assert "smaller learning rate" not in finding.sentence


def test_a_plant_and_the_user_s_own_lags_are_taken_for_time_steps():
    assert diagnose(build(tank(), "level", rule="drnn")) is None
    assert diagnose(build(TABLES["curved"], rule="drnn", lags=1)) is None


@pytest.mark.parametrize("rule", ["newlind", "learnwh"])
def test_a_line_through_a_curve_is_too_simple_but_one_through_noise_is_not(rule):
    x = np.linspace(-1, 1, 200)
    line = build({"p": x**3 + x, "y": np.cos(3 * x)}, rule=rule).train()
    finding = diagnose(line)
    assert finding.name == "too_simple" and trial_score(train(finding.fix.edit(line))) < 0.01
    noise = np.random.default_rng(0).normal(size=200)
    assert diagnose(build({"p": x**3 + x, "y": noise}, rule=rule).train()).name == "no_pattern"


def random_table(target, seed=0, rows=300):
    """Five random inputs, and a target that is made from them and from some noise."""
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (5, rows))
    return {f"x{i}": each for i, each in enumerate(x)} | {"y": target(x, random.normal(size=rows))}


@pytest.mark.parametrize("rule", ["trainlm", "traingdx", "sugeno", "newrbe"])
@pytest.mark.parametrize("target", [lambda x, e: e, lambda x, e: np.where(e > 0, "a", "b")])
def test_pure_noise_is_said_to_have_no_pattern_and_gets_no_fix(rule, target):
    found = [diagnose(build(random_table(target, s, 120), rule=rule).train()) for s in range(10)]
    assert sum(bool(it and it.name == "no_pattern" and not it.fix) for it in found) >= 8


def test_noise_in_which_chance_shows_a_pattern_gets_a_fix_only_by_chance_too():
    models = (build(random_table(lambda x, e: e, s), rule="trainlm", hidden=20) for s in range(200))
    found = [diagnose(model.train()) for model in models if shows_pattern(model)]
    assert "no_better_than_mean" in {it.name for it in found if it}
    # A trial has a chance of 2.5% to beat the mean by two standard errors.
    assert sum(bool(it and it.fix) for it in found) <= binom.ppf(0.95, len(found), 0.025)


def test_a_gain_that_is_sure_but_tiny_is_not_clear():
    losses = np.random.default_rng(0).chisquare(1, 500)
    assert GainOverMean.of(0.9 * losses, losses).is_clear
    assert not GainOverMean.of(0.999 * losses, losses).is_clear


@pytest.mark.filterwarnings("ignore:Row")  # some new rows are just beyond the training range
def test_the_fix_for_a_weak_pattern_beats_the_mean_on_new_rows():
    def weak(x, e):
        return 1.5 * x[0] * x[1] + e

    new, scores = random_table(weak, 99, 3000), []
    for seed in range(4):
        ill = build(random_table(weak, seed, 900), rule="traingd", hidden=5).train()
        if (finding := diagnose(ill)) and finding.fix:
            scores.append(annsim.score(finding.fix.edit(ill).train(), new)["y"]["r2"])
    assert len(scores) >= 3 and min(scores) > 0


def patterns_seen(target, n_tables):
    return sum(shows_pattern(build(random_table(target, s), hidden=1)) for s in range(n_tables))


def test_a_pattern_is_seen_in_tables_that_have_one():
    assert patterns_seen(lambda x, e: 0.6 * x[0] + e, 20) >= 19
    assert patterns_seen(lambda x, e: x[0] * x[1] + 0.3 * e, 20) == 20


def test_a_pattern_is_seen_in_noise_no_more_often_than_its_three_tests_allow():
    assert patterns_seen(lambda x, e: e, 200) <= binom.ppf(0.99, 200, 3 * CHANCE)


def test_parity_is_a_pattern_though_neighbours_disagree():
    bits = (np.arange(256)[:, None] >> np.arange(8)) % 2
    assert shows_pattern(project_for(dataset(bits, bits.sum(axis=1, keepdims=True) % 2), [2]))


def test_a_model_that_fails_only_on_the_test_rows_is_reported_without_a_fix():
    table = random_table(lambda x, e: x[0] + 0.5 * e)
    exact = build(table, rule="newrbe", split="80/0/20", spread=3).train()
    assert annsim.metrics(exact)["y"]["test"]["r2"] < 0
    finding = diagnose(exact)
    assert (finding.name, finding.fix) == ("fails_on_test_rows", None)


def test_no_model_that_the_mean_beats_on_the_validation_rows_goes_unreported():
    names = set()
    for seed in range(8):
        model = build(random_table(lambda x, e: x[0] + e, seed, 80), rule="trainlm").train()
        y, subsets = model.data.table.column("y").values, model.data.subsets
        of_mean = np.mean(
            (y[subsets == Subset.validation] - y[subsets == Subset.training].mean()) ** 2
        )
        if annsim.metrics(model)["y"]["validation"]["mse"] > of_mean:
            names.add(diagnose(model).name)
    assert "no_better_than_mean" in names


def test_a_growing_layer_is_resized_from_the_neurons_that_it_kept():
    grown = build(TABLES["curved"], rule="newrb", split="100/0/0").train(epochs=10)
    assert grown.network.order[1].size > 100
    assert [fix.label for fix in resized(grown, 0.5, 2)] == ["Restart with 5 neurons in Radial"]
