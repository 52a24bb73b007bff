"""The verdict and the table of models, for the terminal and for `--json`."""

from typing import Any

import numpy as np

from annsim.analysis.scores.metrics import compare
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import SCORE_TITLES
from annsim.analysis.verdict import HeldOutScores, account, held_out_scores, verdicts
from annsim.cli.forecast import print_errors_by_step
from annsim.cli.printing import print_table
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.export.writers.raw_equation import RawEquation, raw_equation
from annsim.formatting import percent
from annsim.i18n import _, listing, paragraph_of
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.project import Project
from annsim.project.values.model_table import QUADRATIC, SMALL, ComparedModel
from annsim.project.values.recipe import recipe_name


def print_model_table(project: Project) -> None:
    """Print the verdict and each model's held-out scores, if the model is one of the table's."""
    table, in_use = current_table(project), model_in_use(project)
    if table is None or in_use is None:
        return
    scored = [(model, held_out_scores(project, model)) for model in table.models]
    for place, verdict in enumerate(verdicts(project)):
        keys: tuple[str, ...] = ("accuracy", "log_loss") if verdict.own.by_class else ("rmse", "r2")
        keys = ("rmse", "mae") if verdict.horizon else keys
        rows = [
            [
                f"{'*' if model is in_use else ' '} {model.title}",
                *([model.key] if verdict.horizon else []),
                f"{model.n_weights:,}",
                *(_with_interval(scores[place], key) for key in keys),
            ]
            for model, scores in scored
            if scores
        ]
        print(verdict.sentence, end="\n\n")
        names = [_("model"), "--model"] if verdict.horizon else [_("model")]
        print_table([*names, _("weights"), *(_(SCORE_TITLES[key]) for key in keys)], rows)
        print()
        if verdict.horizon:
            print_errors_by_step(verdict.horizon)
        if verdict.own.by_class:
            _print_classes(verdict.target, verdict.own)
            print()
    legend = (
        [_("* marks the model in use. The ranges are 90% intervals.")] if table.rows.size else []
    )
    print(paragraph_of([*legend, *account(project)]), end="\n\n")
    if equation := _short_equation(project, in_use):
        print(*equation.lines, *equation.remarks, sep="\n", end="\n\n")


def _short_equation(project: Project, in_use: ComparedModel) -> RawEquation | None:
    """The equation of a small or quadratic model. A linear one's comes with its scores."""
    return raw_equation(project) if in_use.key in (SMALL, QUADRATIC) else None


def _print_classes(title: str, scores: HeldOutScores) -> None:
    keys, by_class = ("rows", "recall", "precision", "f1"), scores.by_class
    rows = [[n, *(score_text(k, by_class[k][n]) for k in keys)] for n in by_class["rows"]]
    print_table([title, *(_(SCORE_TITLES[key]) for key in keys)], rows)


def print_own_classes(project: Project, target: str) -> None:
    """Print each class's own scores beside the majority rule, for a model that has no folds."""
    (found,) = (it for it in compare(project, project.kept_weights) if it.coding.name == target)
    subset = next(s for s in reversed(Subset) if (found.subsets == s).any())
    found = found.only(found.subsets == subset)
    title = listing([target, _(SUBSET_TITLES[subset.name])])
    print()
    _print_classes(title, HeldOutScores(found, found.pooled_scores(), {}))
    share = percent(np.bincount(found.actual).max() / found.rows.size)
    sentence = _("Always answering with the commonest class gets {share} of these right.")
    print(sentence.format(share=share))


def _with_interval(scores: HeldOutScores, key: str) -> str:
    text = score_text(key, scores.scores[key])
    if key not in scores.intervals:
        return text
    low, high = (score_text(key, end) for end in scores.intervals[key])
    return _("{score} ({low} to {high})").format(score=text, low=low, high=high)


def model_table_as_json(project: Project) -> dict[str, Any]:
    """The keys "headline", "choice" and "equation", if the model is one of the table's."""
    table, in_use = current_table(project), model_in_use(project)
    if table is None or in_use is None:
        return {}
    found = verdicts(project)
    trials = {model.key: _trial(project, model) for model in table.models}
    headline = {
        each.target: each.own.as_json() | {"found": each.has_found_link, "verdict": each.sentence}
        for each in found
    }
    sentences = [*(each.sentence for each in found), *account(project)]
    choice = {"chosen": trials[in_use.key], "trials": list(trials.values())}
    told = {"headline": headline, "choice": choice | {"account": paragraph_of(sentences)}}
    equation = _short_equation(project, in_use)
    return told | ({"equation": equation.lines} if equation else {})


def _trial(project: Project, model: ComparedModel) -> dict[str, Any]:
    """One row of the table. Its "error" is the first target's held-out RMSE or log loss."""
    scores = held_out_scores(project, model)
    hidden = model.network.order[1:-1]
    first = scores[0].scores if scores else {}
    return {
        "model": model.key,
        "title": model.title,
        "rule": recipe_name(model.recipe),
        "hidden": sum(layer.size for layer in hidden),
        "activation": hidden[-1].activation if hidden else "purelin",
        "penalty": 0,
        "members": 1,
        **model.choices,
        "weights": model.n_weights,
        "error": first.get("rmse", first.get("log_loss")),
        "scores": {each.found.coding.name: each.as_json() for each in scores},
    }
