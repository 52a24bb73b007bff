"""Compare methods: BP, GA-BP, PSO-BP and RBF, scored on the same folds.

Restarted BP is the baseline for the searches: it spends the same work on further random starts.
"""

import math
from dataclasses import replace
from functools import partial

from annsim.analysis.auto_fit_summary import current_auto_fit
from annsim.analysis.diagnosis.symptoms import hidden_layers
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, listing, paragraph_of
from annsim.project.edits import setup
from annsim.project.faults import check_trainable
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.recipe import Stage, recipe_name
from annsim.project.values.study import Entry, Heading, Results
from annsim.project.values.study_specs import METHOD_TITLES, Compare
from annsim.rules.base import Effect
from annsim.studies.runner.checks import check_supervised
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.side_by_side import SideBySide, fold_method, fold_runs, rules_of
from annsim.studies.runner.study_run import RunResult, Variant, bare
from annsim.studies.runner.summaries import Spread, loss
from annsim.studies.runner.variants import expanded, sizes_of, with_value

SEARCHES = {"ga-bp": "ga", "pso-bp": "pso"}
MOST_ROWS_TO_GROW_ON = 2000  # newrb tries every row as a centre, so it costs rows² a neuron
TARGETS_PER_WEIGHT, FEWEST_HIDDEN = 5, 3


def plan(project: Project, spec: Compare) -> StudyPlan:
    start = bare(project)
    check_supervised(start)
    variants, left_out = [], []
    methods = list(dict.fromkeys(spec.methods))
    if "own" in methods and _own_method(start) in methods:
        methods.remove("own")
    for method in methods:
        try:
            variant = replace(_variant(start, method), name=_(METHOD_TITLES[method]))
            if spec.hidden.strip() and method not in ("own", "rbf"):
                variant = _resized(variant, spec.hidden)
            check_trainable(variant.project)
            variants.append(variant)
        except InputError as error:
            sentence = _("{method} is left out: {reason}")
            left_out.append(sentence.format(method=_(METHOD_TITLES[method]), reason=error))
    if not variants:
        raise InputError(left_out[0] if left_out else _("Choose the methods to compare."))
    runs = fold_runs(variants, spec.folds, spec.repeats)
    return StudyPlan(runs, partial(_results, spec, variants, left_out), rules_of(variants))


def _own_method(project: Project) -> str | None:
    """The method that the project already uses, such as "ga-bp", or None.

    The project's own network and settings then stand for that method.
    """
    *searches, trainer = (stage.rule for stage in project.recipe)
    hidden = hidden_layers(project.network)
    if any(layer.is_distance for layer in hidden):
        is_rbf = all(layer.activation == "exp" for layer in hidden)
        return "rbf" if is_rbf else None
    if project.network.is_recurrent or not project.network.inputs:
        return None
    # A design, such as a committee, would throw away the start that a search had found.
    has_design = any(rule.effect.replaces_weights for rule in (*searches, trainer))
    if not hidden or has_design or trainer.effect is Effect.FINDS_START:
        return None
    return next((m for m, name in SEARCHES.items() if name in [r.name for r in searches]), "bp")


def _variant(project: Project, method: str) -> Variant:
    """The set-up that stands for a method."""
    own = _own_method(project)
    if method in ("own", own):
        return Variant("", project)
    if method == "rbf":
        assert project.data is not None
        is_long = project.data.rows(Subset.training).size > MOST_ROWS_TO_GROW_ON
        return _usual(project, "rbf_kmeans" if is_long else "rbf")
    if own in ("bp", *SEARCHES):
        trainers = tuple(
            stage for stage in project.recipe if stage.rule.effect is not Effect.FINDS_START
        )
        bp = Variant("", project.but(recipe=trainers))
    else:
        is_committee = project.recipe[-1].rule.n_members > 1
        bp = _usual(project, "bp", _sizes_alone(project) if is_committee else None)
    if method == "bp":
        return bp
    name = SEARCHES.get(method, SEARCHES["ga-bp"])
    search = next((stage for stage in project.recipe if stage.rule.name == name), Stage.of(name))
    if method == "restarts":
        passes = search.stop.epochs * search.rule.passes_per_epoch(bp.project.network)
        return replace(bp, restart_passes=passes)
    return replace(bp, project=setup.with_recipe(bp.project, [search, *bp.project.recipe]))


def _resized(variant: Variant, sizes: str) -> Variant:
    return replace(
        variant, project=with_value(variant.project, "hidden", "x".join(expanded(sizes)))
    )


def _sizes_alone(project: Project) -> list[int]:
    """The hidden sizes for a single BP network that is compared with a committee.

    They are a member's, but no larger than the rows can support without the committee's penalty.
    """
    if project.choice is not None and current_auto_fit(project) is None:
        return sizes_of(project)  # the user has chosen these since the fit, as by a sweep
    n_inputs, n_outputs = project.network.n_inputs, project.network.n_outputs
    n_weights = project.dataset.rows(Subset.training).size * n_outputs // TARGETS_PER_WEIGHT
    most = max(n_weights // (n_inputs + 1 + n_outputs), FEWEST_HIDDEN)
    return [min(size, most) for size in sizes_of(project)]


def _usual(project: Project, template: str, hidden: list[int] | None = None) -> Variant:
    """The set-up that a template builds for the project's data."""
    built = TEMPLATES[template].build(project, project.dataset, None, hidden)
    return Variant("", built, needs_validation=True)


def _results(
    spec: Compare, variants: list[Variant], left_out: list[str], outcomes: list[RunResult | None]
) -> Results:
    comparison, names = SideBySide(variants, outcomes), [each.name for each in variants]
    finished = comparison.finished()
    seconds: list[Entry] = [Spread.of(each.seconds for each in runs).mean for runs in finished]
    extras = [(Heading(key="seconds", title=_("seconds")), seconds)]
    sentences = [fold_method(variants, spec.folds, spec.repeats)]
    for each, runs in zip(variants, finished, strict=True):
        if each.restart_passes:
            sentence = _(
                "{method} spent the work of the genetic search on further random starts "
                "({starts:.1f} starts on average), and kept the best."
            )
            starts = Spread.of(outcome.starts for outcome in runs).mean or 1
            sentences.append(sentence.format(method=each.name, starts=starts))
        else:
            sentence = _("{method}: {network}, {rules}.")
            sizes, rules = _sizes(each, runs), recipe_name(each.project.recipe)
            sentences.append(sentence.format(method=each.name, network=sizes, rules=rules))
    return Results(
        title=_("Methods on the same folds"),
        **comparison.table(Heading(key="method", title=_("method")), names, extras),
        findings=(*_findings(comparison, spec.folds), *comparison.by_target(), *left_out),
        method=paragraph_of(sentences),
        charts=tuple(comparison.charts(range(len(names)), _("held-out fold"), labels=tuple(names))),
    )


def _sizes(variant: Variant, runs: list[RunResult]) -> str:
    """A variant's layer sizes as text, such as 8-10-1.

    A layer that grew to a different size in each fold is written as in 8-(31…40)-1.
    """
    spans = [(min(sizes), max(sizes)) for sizes in zip(*(run.sizes for run in runs), strict=True)]
    texts = [str(low) if low == high else f"({low}…{high})" for low, high in spans]
    return "-".join(texts) or variant.project.network.sizes


def _findings(comparison: SideBySide, n_folds: int) -> list[str]:
    """The sentence that names the best method, and says whether its lead is significant."""
    losses = comparison.losses()
    if len(losses) < 2:
        return []
    best = min(losses, key=lambda place: losses[place].mean or 0)
    close = [
        comparison.variants[place].name
        for place in losses
        if place != best and not _clearly_beats(comparison, best, place, n_folds)
    ]
    winner = comparison.variants[best].name
    if not close:
        sentence = _("{method} has the lowest error, by more than chance would explain.")
        return [sentence.format(method=winner)]
    sentence = _("{method} has the lowest error, but these folds cannot tell it from {others}.")
    return [sentence.format(method=winner, others=listing(close))]


def _clearly_beats(comparison: SideBySide, winner: int, other: int, n_folds: int) -> bool:
    """Whether `winner` has a lower loss than `other`, by a paired t-test at 5%.

    Folds share most of their training rows, so the variance of the mean gap is corrected from s²/n
    to s²(1/n + 1/(k - 1)) for k folds (Nadeau and Bengio, 2003).
    """
    from scipy.special import stdtrit

    pairs = zip(comparison.rounds_of(winner), comparison.rounds_of(other), strict=True)
    gaps = Spread.of(
        loss(theirs, comparison.targets) - loss(ours, comparison.targets)
        for ours, theirs in pairs
        if ours is not None and theirs is not None
    )
    if gaps.mean is None or gaps.deviation is None:
        return False
    error = gaps.deviation * math.sqrt(1 / gaps.count + 1 / (n_folds - 1))
    return bool(gaps.mean > stdtrit(gaps.count - 1, 0.975) * error)
