"""A setting that a later release adds must not change the fingerprints that files hold."""

import subprocess
import sys
from pathlib import Path

from annsim.fingerprints import fingerprinted, version_1_fields
from annsim.project.file import schema
from annsim.value import Value

# Gives every value in a project one more field, as a later release might, and opens old files.
WITH_NEW_FIELDS = """
import sys
from annsim import value

class Value(value.Value):
    added_later: int = 7

value.Value = Value
import annsim
from annsim.analysis.auto_fit_summary import current_auto_fit

automatic, studied = map(annsim.load, sys.argv[1:])
assert automatic.stage.rule.added_later == automatic.network.layers[0].added_later == 7
assert current_auto_fit(automatic)
for project in automatic, studied:
    assert project.studies and not any(annsim.is_stale(project, s) for s in project.studies)
"""


def test_old_files_keep_their_choice_and_studies_when_every_class_gains_a_field():
    folder = Path(__file__).parent / "project/version_1"
    files = [folder / "automatic.annsim", folder / "studies.annsim"]
    subprocess.run([sys.executable, "-c", WITH_NEW_FIELDS, *files], check=True)


def test_a_later_field_counts_once_it_is_off_its_default():
    class Grid(Value):  # which version 1 had, with these two fields
        rows: int = 1
        columns: int = 1
        added_later: int = 7

    assert fingerprinted(Grid()) == {"rows": 1, "columns": 1}
    assert fingerprinted(Grid(added_later=8)) == {"rows": 1, "columns": 1, "added_later": 8}


def test_two_new_rules_differ_even_at_their_defaults():
    class First(Value):
        name: str = "first"

    class Second(Value):
        name: str = "second"

    assert fingerprinted(First()) != fingerprinted(Second())


def test_the_list_of_first_fields_follows_every_renamed_class():
    described = schema()
    classes = described["$defs"] | {"Project": described}
    for name, fields in version_1_fields().items():
        assert set(fields) <= classes[name]["properties"].keys(), name
