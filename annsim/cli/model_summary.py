"""What `fit` and `train` print about a trained model, as text or as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from annsim.cli.forecast import (
    horizons_as_json,
    one_step_note,
    print_horizons,
    print_sequence_baselines,
)
from annsim.cli.printing import print_json, print_table
from annsim.i18n import _, listing

if TYPE_CHECKING:
    from annsim.project.project import Project


def print_model_summary(project: "Project", as_json: bool) -> None:
    """Print a trained project's summary, diagnosis and scores."""
    from annsim.analysis.auto_fit_summary import auto_fit_as_json, auto_fit_sentences
    from annsim.analysis.diagnosis.checks import diagnose
    from annsim.analysis.diagnosis.run_status import stop_summary
    from annsim.analysis.model.equation import linear_equations
    from annsim.analysis.scores.disclosure import disclosure
    from annsim.analysis.scores.horizon import horizon_scores
    from annsim.analysis.scores.metrics import baseline_metrics, metrics
    from annsim.analysis.scores.table import score_tables
    from annsim.cli.model_table import model_table_as_json, print_model_table, print_own_classes
    from annsim.cli.tsp import print_tour, tour_as_json
    from annsim.network.layout import Layout
    from annsim.project.compared_models import model_in_use
    from annsim.project.values.recipe import recipe_name

    assert project.run is not None
    scores, rule = metrics(project), project.stage.rule
    baseline = baseline_metrics(project)
    equations, finding = linear_equations(project), diagnose(project)
    sizes, _n_weights = Layout(project.network).in_use(project.kept_weights)
    if as_json:
        summary = {"epochs": project.epoch, "stopped_by": project.run.stopped_by}
        error = {"error": project.run.error, "measure": rule.measure.name}
        model = {"network": sizes, "rule": recipe_name(project.recipe)}
        kept = {"kept_epoch": project.kept_epoch, "metrics": scores, "baseline": baseline}
        words = {"verdict": stop_summary(project), "diagnosis": finding and finding.as_json()}
        lines = {name: asdict(equation) for name, equation in equations.items()}
        fitted = {"coefficients": lines} if lines else {}
        chosen = (
            {"choice": auto_fit_as_json(project)}
            | model_table_as_json(project)
            | tour_as_json(project)
            | horizons_as_json(horizon_scores(project))
        )
        print_json(
            summary | error | model | kept | words | fitted | chosen | _data_as_json(project)
        )
        return
    for sentence in auto_fit_sentences(project):
        print(sentence)
    print_model_table(project)
    if model_in_use(project) is None:
        print_horizons(project, horizon_scores(project))
    described = filter(None, [sizes, recipe_name(project.recipe)])
    print(_("{title}. {caption}").format(title=listing(described), caption=stop_summary(project)))
    if finding is not None:
        print(finding.sentence)
        if finding.fix is not None:
            print(_("Try this: {fix}.").format(fix=finding.fix.label))
    line = _(rule.clock.words.final_measure)
    print(line.format(measure=rule.measure.title, error=project.run.error))
    print_tour(project)
    for table in score_tables(project, scores, baseline):
        print(f"\n{table.title}")
        if "free_run_rmse" in table.rows:
            print(one_step_note(project))
        # The scores of a sequence's simple baselines get a table of their own.
        rows = zip(table.rows, table.texts(), strict=True)
        shown = [row for key, row in rows if not key.endswith("_rmse")]
        titles, *by_subset = zip(["", *table.headings], *shown, strict=True)
        print_table(titles, by_subset)
        if "f1" in table.rows:
            print(_("Precision, recall, F1 and AUC are means over the classes."))
            if model_in_use(project) is None:
                print_own_classes(project, table.target)
        if "free_run_rmse" in table.rows and model_in_use(project) is None:
            print_sequence_baselines(scores[table.target])
        if equation := equations.get(table.target):
            terms = [(_("intercept"), equation.intercept), *equation.coefficients.items()]
            print()
            name = equation.output
            heading = _("coefficient for {name}") if name != table.target else _("coefficient")
            lines_of_terms = [(term, f"{coefficient: .12g}") for term, coefficient in terms]
            print_table([_("term"), heading.format(name=name)], lines_of_terms)
    if disclosed := disclosure(project):
        print(f"\n{disclosed}")


def _data_as_json(project: "Project") -> dict[str, Any]:
    """The checks and the steps of a project's data."""
    from annsim.analysis.scores.disclosure import disclosure
    from annsim.analysis.table_checks import table_checks

    table = project.dataset.table
    checks = table_checks(table, project.dataset.split)
    return {
        "checks": [check.as_json() for check in checks],
        "steps": [step.sentence for step in table.steps],
        "disclosure": disclosure(project) or None,
    }
