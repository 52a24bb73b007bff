"""Each kind of file that annsim reads, damaged and then opened as the program opens it."""

import contextlib
import io
import json
import zipfile
from functools import cache
from pathlib import Path

import annsim
from annsim import outputs
from annsim.errors import InputError
from annsim.homework import edits
from annsim.homework.lab_report import save_lab_report
from annsim.homework.unfinished import unfinished_work
from annsim.project import file
from annsim.project.lessons.own_folder import listed, open_own_lesson
from annsim.project.matlab.recipe_project import with_script_recipe
from annsim.project.matlab.recipe_script import script_text
from annsim.project.matlab.saved_file import SavedFile
from annsim.project.matlab.workspace import NetworkWorkspace, ScalingChoice
from annsim.studies.bench_sources import open_bench
from tests.robustness import user_files
from tests.robustness.damage import damaged_bytes, damaged_json, slipped
from tests.robustness.families import project_of
from tests.robustness.matlab_damage import write_damaged_network, write_damaged_workspace
from tests.support import wavy_project

FORMAT_1 = sorted((Path(__file__).parents[1] / "project" / "version_1").glob("*.annsim"))


class DamagedFiles:
    """Each of `kinds` takes dice. It gives a project, or None for a file that holds none.

    A file that is refused raises an `InputError`. `harm` says what was last done.
    """

    def __init__(self, folder, family_names):
        self.folder, self.family_names, self.harm = folder, family_names, ""
        self.document_of = cache(self.document_of)
        self.kinds = [
            self.project, self.format_1, self.project, self.network, self.project, self.workspace,
            self.project, self.script, self.project, self.bench, self.project, self.homework,
            self.project, self.hand_in, self.project, self.own_lesson, self.class_files,
            self.receipt,
        ]  # fmt: skip
        user_files.write_class(folder)
        user_files.own_lesson().save(folder / "own.annsim")
        project_of("lagged").save(folder / "plant.annsim")
        (folder / "roster.csv").write_text(user_files.TEXTS["roster.csv"], encoding="utf-8")
        annsim.mark(folder / "homework.annsim", folder / "class", folder / "marks.xlsx")

    def document_of(self, source):
        """The JSON of a file, or of the project of a family."""
        if isinstance(source, Path):
            return json.loads(source.read_bytes())
        project_of(source).save(path := self.folder / "whole.annsim")
        assert file.load(path).run.memory == project_of(source).run.memory
        return json.loads(path.read_bytes())

    def written(self, name, raw):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(raw)
        return path

    def damaged(self, source, other, dice, *favoured, name="damaged.annsim"):
        raw, harm = damaged_json(self.document_of(source), self.document_of(other), dice, *favoured)
        self.harm = f"{Path(source).name} {harm}"
        return self.written(name, raw)

    def project(self, dice):
        return file.load(self.damaged(*dice.choices(self.family_names, k=2), dice))

    def format_1(self, dice):
        return file.load(self.damaged(*dice.choices(FORMAT_1, k=2), dice))

    def network(self, dice):
        self.harm = write_damaged_network(path := self.folder / "damaged.mat", dice)
        return file.load(path)

    def workspace(self, dice):
        """A network with its script's data, scaling and record, of which any may be damaged."""
        self.harm = write_damaged_workspace(path := self.folder / "damaged.mat", dice)
        workspace = NetworkWorkspace(SavedFile.open(path), None)
        workspace.proofs  # noqa: B018
        choices = workspace.input_scalings, workspace.output_scalings
        scalings = ScalingChoice(*(dice.choice([None, *each]) for each in choices))
        offer = dice.choice(workspace.offers(scalings) or [None])
        return workspace.opened(scalings, offer, with_split=True)

    def script(self, dice):
        self.harm = slipped(user_files.SCRIPTS, dice)
        raw = self.harm.encode(dice.choice(["utf-8", "gbk"]), "replace")
        applied = with_script_recipe(wavy_project(rows=30), script_text(self.written("a.m", raw)))
        applied.account()
        return applied.project

    def bench(self, dice):
        raw, self.harm = damaged_json(*dice.choices(user_files.BENCHES, k=2), dice)
        return open_bench(self.written("bench.json", raw))

    def homework(self, dice):
        """The lecturer's file, by which a class is marked and from which a student begins."""
        given = self.folder / "homework.annsim"
        homework = file.load(self.damaged(given, given, dice, ("lesson", "assignment")))
        with contextlib.suppress(InputError):
            annsim.mark(homework, self.folder / "class")
        return edits.with_student(homework, "0042", "Ann")

    def hand_in(self, dice):
        """However bad a student's file is, the marking goes on."""
        own, other = dice.sample(sorted((self.folder / "class").iterdir()), 2)
        favoured = dice.choice([("work",), ("run",), ("lesson", "assignment")])
        path = self.damaged(own, other, dice, favoured, name="late/0042.annsim")
        try:
            annsim.mark(user_files.homework(), path.parent, self.folder / "late.xlsx", force=True)
        except InputError as error:
            raise AssertionError("one file stopped the marking") from error
        finally:
            (self.folder / "late.xlsx").unlink(missing_ok=True)
        work = file.load(path)
        unfinished_work(work)
        save_lab_report(work, path)
        return work

    def own_lesson(self, dice):
        path = self.damaged(self.folder / "own.annsim", "lesson", dice, ("lesson",))
        listed(path)
        return open_own_lesson(path)

    def class_files(self, dice):
        """The zip of a class, its roster, or the gradebook whose manual marks are to be kept."""
        paths = {name: self.folder / name for name in ("class.zip", "marks.xlsx", "roster.csv")}
        self.harm = name = dice.choice(list(paths))
        damage = (
            _damaged_workbook if name == "marks.xlsx" and dice.random() < 0.8 else damaged_bytes
        )
        copies = {each: path.read_bytes() for each, path in paths.items()}
        copies[name] = damage(copies[name], dice)
        work, gradebook, roster = (self.written(f"copy-{it}", raw) for it, raw in copies.items())
        gradebook.with_suffix(".previous.xlsx").unlink(missing_ok=True)
        try:
            annsim.mark(user_files.homework(), work, gradebook, roster)
        except InputError:
            assert gradebook.read_bytes() == copies["marks.xlsx"]
            raise

    def receipt(self, dice):
        """Whatever has become of its receipt, an output that has been edited is never replaced."""
        output, project = self.folder / "output.txt", project_of("single_layer")
        project.export(output, force=True)
        receipt = outputs._receipt_file(output)
        receipt.write_bytes(dice.choice([b"", *[damaged_bytes(receipt.read_bytes(), dice)] * 4]))
        is_edited = dice.random() < 0.5
        output.write_bytes(before := output.read_bytes() + b"mine" * is_edited)
        self.harm = f"edited: {is_edited}"
        try:
            project.export(output)
        finally:
            assert output.read_bytes() == before


def _damaged_workbook(raw, dice):
    """A sound zip with a slip in one of its parts, which no checksum gives away."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(packed, "w") as new:
        chosen = dice.choice([name for name in old.namelist() if "sheet" in name or "Str" in name])
        for name in old.namelist():
            text = old.read(name).decode()
            text = slipped([text], dice) if name == chosen else text
            new.writestr(name, text.encode(errors="replace"))
    return packed.getvalue()
