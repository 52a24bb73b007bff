"""BP, GA-BP, PSO-BP and RBF on the same folds, beside plain restarts at the cost of a search."""

import math
from dataclasses import replace
from functools import partial

from annsim.analysis.auto_fit_summary import current_auto_fit
from annsim.analysis.diagnosis.symptoms import hidden_layers
from annsim.data.dataset import Subset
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
from annsim.studies.runner.side_by_side import SideBySide, fold_method, fold_trials, rules_of
from annsim.studies.runner.summaries import Spread, loss
from annsim.studies.runner.trials import RunResult, Variant, as_made, bare
from annsim.studies.runner.variants import expanded, sizes_of, with_value

SEARCHES = {"ga-bp": "ga", "pso-bp": "pso"}
MOST_ROWS_TO_GROW_ON = 2000  # newrb tries every row as a centre, so it costs rows² a neuron
TARGETS_PER_WEIGHT, FEWEST_HIDDEN = 5, 3


def plan(project: Project, spec: Compare) -> StudyPlan:
    start = bare(project)
    check_supervised(start)
    variants, obstacles = [], []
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
            obstacles.append(sentence.format(method=_(METHOD_TITLES[method]), reason=error))
    if not variants:
        raise InputError(obstacles[0] if obstacles else _("Choose the methods to compare."))
    trials = fold_trials(variants, spec.folds, spec.repeats)
    return StudyPlan(trials, partial(_results, spec, variants, obstacles), rules_of(variants))


def _own_method(project: Project) -> str | None:
    """The method that the project is a case of. Its network and settings then stand for that."""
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
    own = _own_method(project)
    if method in ("own", own):
        return as_made(project)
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
    """A member's size, but no more than the rows can bear without the committee's penalty."""
    if project.choice is not None and current_auto_fit(project) is None:
        return sizes_of(project)  # which the user has chosen since, as by a sweep
    n_inputs, n_outputs = project.network.n_inputs, project.network.n_outputs
    n_weights = project.dataset.rows(Subset.training).size * n_outputs // TARGETS_PER_WEIGHT
    most = max(n_weights // (n_inputs + 1 + n_outputs), FEWEST_HIDDEN)
    return [min(size, most) for size in sizes_of(project)]


def _usual(project: Project, template: str, hidden: list[int] | None = None) -> Variant:
    built = TEMPLATES[template].build(project, project.dataset, None, hidden)
    return Variant("", built, needs_validation=True)


def _results(
    spec: Compare, variants: list[Variant], obstacles: list[str], outcomes: list[RunResult | None]
) -> Results:
    contest, names = SideBySide(variants, outcomes), [each.name for each in variants]
    finished = contest.finished()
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
        elif not each.is_chosen_again:
            sentence = _("{method}: {network}, {rules}.")
            sizes, rules = _sizes(each, runs), recipe_name(each.project.recipe)
            sentences.append(sentence.format(method=each.name, network=sizes, rules=rules))
    return Results(
        title=_("Methods on the same folds"),
        **contest.table(Heading(key="method", title=_("method")), names, extras),
        findings=(*_findings(contest, spec.folds), *contest.by_target(), *obstacles),
        method=paragraph_of(sentences),
        charts=tuple(contest.charts(range(len(names)), _("held-out fold"), labels=tuple(names))),
    )


def _sizes(variant: Variant, runs: list[RunResult]) -> str:
    """Such as 8-10-1, or 8-(31…40)-1 for a layer that grew to another size in each fold."""
    spans = [(min(sizes), max(sizes)) for sizes in zip(*(run.sizes for run in runs), strict=True)]
    texts = [str(low) if low == high else f"({low}…{high})" for low, high in spans]
    return "-".join(texts) or variant.project.network.sizes


def _findings(contest: SideBySide, n_folds: int) -> list[str]:
    losses = contest.losses()
    if len(losses) < 2:
        return []
    best = min(losses, key=lambda place: losses[place].mean or 0)
    close = [
        contest.variants[place].name
        for place in losses
        if place != best and not _clearly_beats(contest, best, place, n_folds)
    ]
    winner = contest.variants[best].name
    if not close:
        sentence = _("{method} has the lowest error, by more than chance would explain.")
        return [sentence.format(method=winner)]
    sentence = _("{method} has the lowest error, but these folds cannot tell it from {others}.")
    return [sentence.format(method=winner, others=listing(close))]


def _clearly_beats(contest: SideBySide, winner: int, other: int, n_folds: int) -> bool:
    """A paired t-test at 5%, allowing for the rows that folds share (Nadeau and Bengio, 2003)."""
    from scipy.special import stdtrit

    pairs = zip(contest.rounds_of(winner), contest.rounds_of(other), strict=True)
    gaps = Spread.of(
        loss(theirs, contest.targets) - loss(ours, contest.targets)
        for ours, theirs in pairs
        if ours is not None and theirs is not None
    )
    if gaps.mean is None or gaps.deviation is None:
        return False
    error = gaps.deviation * math.sqrt(1 / gaps.count + 1 / (n_folds - 1))
    return bool(gaps.mean > stdtrit(gaps.count - 1, 0.975) * error)
