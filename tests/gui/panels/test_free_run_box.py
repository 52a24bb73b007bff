"""The setting for training on the free run is in the rule's panel only where it applies."""

import pytest

from annsim.gui.views.training.error_surface import ErrorSurface
from tests.rules.test_free_run_setting import lagged
from tests.support import wavy_project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_ticking_it_sets_the_rule_and_takes_the_one_step_error_surface_away(start_annsim):
    user = start_annsim(lagged("trainlm", free_run=False))
    assert ErrorSurface.applies(user.project)
    user.window.rule_panel.form.editors["free_run"].click()
    assert user.project.stage.rule.runs_free
    assert not ErrorSurface.applies(user.project)


@pytest.mark.parametrize(
    "make", [lambda: wavy_project("trainlm"), lambda: lagged("rls", free_run=False)]
)
def test_it_is_not_offered_without_past_targets_or_to_a_rule_that_would_refuse(start_annsim, make):
    assert "free_run" not in start_annsim(make()).window.rule_panel.form.editors
