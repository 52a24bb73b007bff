"""ART1 and fuzzy ART, against their definitions."""

import numpy as np
import pytest

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.families.art import search_for
from annsim.errors import InputError
from annsim.project.prediction.clusters import box_corners
from annsim.studies.fitting.fit import build
from tests.rules.clustering import clusterer, prototypes, stepped

RANDOM = np.random.default_rng(0)
PATTERNS = np.unique(RANDOM.integers(0, 2, (40, 10)), axis=0)[1:].astype(float)
RANDOM.shuffle(PATTERNS)
CLOUD = np.vstack([RANDOM.uniform(0, 1, (80, 3)), np.zeros(3), np.ones(3)])
WORKED = [[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]


def templates(project):
    return prototypes(project)[: int(project.run.memory.numbers["categories"])]


def textbook_art(inputs, rho, choice, beta=1):
    """Try the categories one by one, until an epoch changes nothing."""
    found, has_changed = [], True
    while has_changed:
        before = np.array(found)
        for x in inputs:
            for j in sorted(range(len(found)), key=lambda j: -choice(x, found[j])):
                if np.minimum(x, found[j]).sum() >= rho * x.sum() - 1e-12:
                    found[j] = beta * np.minimum(x, found[j]) + (1 - beta) * found[j]
                    break
            else:
                found.append(x)
        has_changed = len(before) < len(found) or abs(before - found).max() > 1e-9
    return np.array(found)


@pytest.mark.parametrize(
    ("rho", "expected"), [(0.4, ["1000", "0001"]), (0.7, ["1000", "0001", "0011", "1100"])]
)
def test_art1_gives_the_worked_example_s_templates(rho, expected):
    trained = clusterer("art1", WORKED, rho=rho).train()
    assert ["".join(f"{bit:.0f}" for bit in row) for row in templates(trained)] == expected


@pytest.mark.parametrize("rho", [0.2, 0.5, 0.7, 0.9])
def test_art1_searches_as_the_textbook_says(rho):
    expected = textbook_art(PATTERNS, rho, lambda x, t: 2 * (x * t).sum() / (1 + t.sum()))
    assert np.array_equal(templates(clusterer("art1", PATTERNS, [99], rho=rho).train()), expected)


@pytest.mark.parametrize(("rho", "beta"), [(0.5, 1), (0.75, 1), (0.9, 1), (0.75, 0.5)])
def test_fuzzy_art_searches_as_the_textbook_says(rho, beta):
    coded = np.hstack([CLOUD, 1 - CLOUD])
    expected = textbook_art(
        coded, rho, lambda x, w: np.minimum(x, w).sum() / (0.001 + w.sum()), beta
    )
    trained = clusterer("fuzzy_art", CLOUD, rho=rho, beta=beta).train()
    assert trained.run.stopped_by == "stable"
    assert templates(trained) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("rule", "rows"), [("art1", PATTERNS), ("fuzzy_art", CLOUD)])
def test_a_template_never_rises_and_only_the_one_shown_to_resonate_learns(rule, rows):
    project, n_resets = stepped(clusterer(rule, rows), 0), 0
    for row in rows:
        search, following = search_for(project.network, project.weights, row), stepped(project, 1)
        expected = list(templates(project))
        if search.resonates:
            expected[search.tried[-1]] = np.minimum(search.features, expected[search.tried[-1]])
            assert search.matches[search.tried[-1]] >= project.stage.rule.rho - 1e-9
        else:
            expected.append(search.features)
        assert np.array_equal(templates(following), expected)
        assert (search.matches[search.resets] < project.stage.rule.rho).all()
        project, n_resets = following, n_resets + len(search.resets)
    assert n_resets > 10


def test_at_full_vigilance_distinct_patterns_end_in_distinct_categories():
    found = clusterer("art1", PATTERNS, rho=1).train().predict(PATTERNS)
    assert len(set(found)) == len(PATTERNS) and np.isfinite(found).all()


@pytest.mark.parametrize("rho", [0.3, 0.75, 0.9])
def test_each_box_holds_its_rows_and_its_sides_add_up_to_what_vigilance_allows(rho):
    rows = 5 + CLOUD * [1, 10, 100]
    trained = clusterer("fuzzy_art", rows, rho=rho).train()
    low, high = box_corners(trained.network, trained.weights)[:, : len(templates(trained))]
    assert ((high - low) / [1, 10, 100]).sum(axis=1).max() <= 3 * (1 - rho) + 1e-9
    own = trained.predict(rows).astype(int) - 1
    assert (low[own] <= rows + 1e-6).all() and (rows <= high[own] + 1e-6).all()


def test_a_full_layer_says_so_and_gives_the_rows_left_out_no_cluster():
    trained = clusterer("art1", np.eye(4), [3]).train()
    assert "is full" in stop_summary(trained) and "no category: 1" in stop_summary(trained)
    assert trained.predict(np.eye(4)) == pytest.approx([1, 2, 3, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 0], [0.5, 1], [0, 1]], r"only binary inputs.* is 0.5 in row 2"),
        ([[1, -1], [-1, 1]], r"only binary inputs.* is -1 in row 2"),
        ([[1, 0], [0, 0], [0, 1]], "Row 2 is all zeros"),
        ([[1, 0], [1, np.nan], [0, 1]], "empty in row 2"),
        ([[1, 0], [1, np.nan], [0, 1], [0, 1]], "empty in row 2.*equal size"),
        ([[1, 0, 1], [1, 0], [0, 1, 1]], "equal length"),
    ],
)
def test_art1_names_what_is_wrong_with_its_patterns(rows, cause):
    with pytest.raises(InputError, match=cause):
        build(rows, rule="art1").train()


def test_art1_refuses_a_new_row_that_is_not_binary():
    trained = clusterer("art1", WORKED).train()
    with pytest.raises(InputError, match=r"only binary inputs.* is 0.5 in row 2"):
        trained.predict([[1, 0, 0, 0], [0.5, 0, 0, 0]])
