"""Compare methods: BP, GA-BP, PSO-BP and RBF, scored on the same folds.

Restarted BP is the baseline for the searches: it spends the same work on further random starts.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from annsim.analysis.diagnosis.symptoms import hidden_layers
from annsim.errors import InputError
from annsim.i18n import _, listing, paragraph_of
from annsim.project.compared_models import table_data
from annsim.project.edits import setup
from annsim.project.faults import check_trainable
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.model_table import LINEAR, ModelTable
from annsim.project.values.recipe import leading_stage, recipe_name
from annsim.project.values.run_result import RunResult
from annsim.project.values.study import Entry, Heading, Results
from annsim.project.values.study_specs import METHOD_TITLES, Compare
from annsim.rules.automatic.base import AutomaticRule
from annsim.rules.base import Effect
from annsim.studies.fitting.table_rows import on_table, table_for, variant_of
from annsim.studies.runner.checks import check_supervised
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.rivals import early_stopped_rbf, is_automatic, penalised_bp, with_penalty
from annsim.studies.runner.rounds import Outcomes, Rounds
from annsim.studies.runner.side_by_side import SideBySide
from annsim.studies.runner.study_run import Variant, bare
from annsim.studies.runner.summaries import Spread
from annsim.studies.runner.variants import expanded, with_value

SEARCHES = {"ga-bp": "ga", "pso-bp": "pso"}


def plan(project: Project, spec: Compare) -> StudyPlan:
    check_supervised(bare(project))
    table = table_for(project)
    start = on_table(Variant("", bare(project)), table).project
    variants, left_out = [], []
    methods = list(dict.fromkeys(spec.methods))
    if "own" in methods and _own_method(start) in methods:
        methods.remove("own")
    for method in methods:
        try:
            variant = _variant(start, table, method, "x".join(expanded(spec.hidden)))
            check_trainable(variant.project)
            variants.append(replace(variant, name=_(METHOD_TITLES[method])))
        except InputError as error:
            sentence = _("{method} is left out: {reason}")
            left_out.append(sentence.format(method=_(METHOD_TITLES[method]), reason=error))
    if not variants:
        raise InputError(left_out[0] if left_out else _("Choose the methods to compare."))
    rounds = Rounds.of_folds(project, variants, spec.folds, spec.repeats)
    return rounds.plan_with_rows(partial(_results, rounds, left_out), "compare", _row_title)


def _own_method(project: Project) -> str | None:
    """The method that the project already uses, such as "ga-bp", or None.

    The project's own network and settings then stand for that method.
    """
    if is_automatic(project):
        return "linear" if recipe_name(project.recipe) == "ridge" else None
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


def _variant(project: Project, table: ModelTable, method: str, hidden: str) -> Variant:
    """The set-up that stands for a method. `hidden` gives the sizes of a BP network, if any."""
    own = _own_method(project)
    if method == "own" or (method == own and method in ("linear", "rbf")):
        return Variant("", project)
    if method == "linear":
        return _linear(project, table)
    if method == "rbf":
        return Variant("", early_stopped_rbf(project))
    if own in ("bp", *SEARCHES):
        project = with_value(project, "hidden", hidden) if hidden else project
    else:
        project = penalised_bp(project)
        project = with_penalty(with_value(project, "hidden", hidden)) if hidden else project
    if method == own:
        return Variant("", project)
    trainers = [stage for stage in project.recipe if stage.rule.effect is not Effect.FINDS_START]
    bp = project.but(recipe=tuple(trainers))
    if method == "bp":
        return Variant("", bp)
    name = SEARCHES.get(method, SEARCHES["ga-bp"])
    usual = leading_stage(name)
    search = next((stage for stage in project.recipe if stage.rule.name == name), usual)
    if method == "restarts":
        passes = search.stop.epochs * search.rule.passes_per_epoch(bp.network)
        return Variant("", bp, restart_passes=passes)
    return Variant("", setup.with_recipe(bp, [search, *trainers]))


def _linear(project: Project, table: ModelTable) -> Variant:
    """The table's linear model, or the one that it would have."""
    if row := table.model(LINEAR):
        return variant_of(project, table, row)
    data = table_data(project.dataset, table, AutomaticRule.scaling_for(project.dataset))
    return Variant("", TEMPLATES["ridge"].build(project, data, None))


def _results(rounds: Rounds, left_out: list[str], outcomes: Outcomes) -> Results:
    comparison, names = SideBySide(rounds, outcomes), [each.name for each in rounds.variants]
    finished = [list(runs.values()) for runs in comparison.finished]
    seconds: list[Entry] = [Spread.of(each.seconds for each in runs).mean for runs in finished]
    extras = [(Heading(key="seconds", title=_("seconds")), seconds)]
    sentences = [rounds.method(comparison.finished[0])]
    for each, runs in zip(rounds.variants, finished, strict=True):
        if each.restart_passes:
            sentence = _("{method} spent the work of the genetic search on further random starts.")
            if starts := Spread.of(run.starts for run in runs).mean:
                sentence = _(
                    "{method} spent the work of the genetic search on further random starts "
                    "({starts:.1f} starts on average), and kept the best."
                )
            sentences.append(sentence.format(method=each.name, starts=starts))
        else:
            sentence = _("{method}: {network}, {rules}.")
            sizes, rules = _sizes(each, runs), recipe_name(each.project.recipe)
            sentences.append(sentence.format(method=each.name, network=sizes, rules=rules))
    findings = (*comparison.if_stopped(), *_findings(comparison), *comparison.by_target())
    return Results(
        title=_("Methods on the same folds"),
        **comparison.table(Heading(key="method", title=_("method")), names, extras),
        findings=(*findings, *left_out),
        method=paragraph_of(sentences),
        charts=tuple(comparison.charts(range(len(names)), labels=tuple(names))),
    )


def _row_title(variant: Variant, runs: Sequence[RunResult]) -> str:
    return _("{method} {sizes}").format(method=variant.name, sizes=_sizes(variant, runs))


def _sizes(variant: Variant, runs: Sequence[RunResult]) -> str:
    """A variant's layer sizes as text, such as 8-10-1.

    A layer that grew to a different size in each fold is written as in 8-(31…40)-1.
    """
    by_layer = zip(*(run.sizes for run in runs if run.sizes), strict=True)
    spans = [(min(sizes), max(sizes)) for sizes in by_layer]
    texts = [str(low) if low == high else f"({low}…{high})" for low, high in spans]
    return "-".join(texts) or variant.project.network.sizes


def _findings(comparison: SideBySide) -> list[str]:
    """The sentence that names the best method, and says whether its lead is clear."""
    losses = comparison.losses()
    if len(losses) < 2:
        return []
    best = min(losses, key=losses.__getitem__)
    close = [
        comparison.variants[place].name
        for place in losses
        if place != best and not comparison.lead(best, place).is_clear
    ]
    winner = comparison.variants[best].name
    if not close:
        sentence = _("{method} has the lowest error, by more than chance would explain.")
        return [sentence.format(method=winner)]
    sentence = _("{method} has the lowest error, but these folds cannot tell it from {others}.")
    return [sentence.format(method=winner, others=listing(close))]
