import contextlib

import pytest

from annsim.errors import InputError
from annsim.project.faults import find_faults
from annsim.project.templates.registry import TEMPLATES, applied
from tests.support import wavy_project


@pytest.mark.parametrize("template", TEMPLATES)
@pytest.mark.parametrize("left", ["target", "ignored"])
def test_a_template_on_a_table_with_no_inputs_is_refused_or_shows_a_fault(template, left):
    project = wavy_project(rows=20)
    table = project.data.table
    columns = tuple(c.but(role=left if c.role == "target" else "ignored") for c in table.columns)
    project = project.but(data=project.data.with_table(table.but(columns=columns)))
    with contextlib.suppress(InputError):
        built = applied(TEMPLATES[template], project)
        assert find_faults(built) or built.data.table.inputs
