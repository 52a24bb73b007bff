"""A gradebook that is a sound workbook, but whose hidden legend is damaged."""

import zipfile

import pytest

import annsim
from tests.robustness.user_files import homework, write_class


def test_a_gradebook_whose_legend_lacks_a_column_is_refused_and_left_alone(tmp_path):
    write_class(tmp_path)
    annsim.mark(homework(), tmp_path / "class", whole := tmp_path / "whole.xlsx")
    path = tmp_path / "marks.xlsx"
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b">name<", b">nme<"))
    before = path.read_bytes()
    with pytest.raises(annsim.InputError, match="not a gradebook of this homework"):
        annsim.mark(homework(), tmp_path / "class", path)
    assert path.read_bytes() == before
