"""Saving and loading the project file: readable JSON in which every float is kept exactly."""

import json
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from annsim.data.readers.matlab.mat_file import is_mat_file
from annsim.errors import InputError
from annsim.files import read_bytes, replacing
from annsim.i18n import _
from annsim.limits import MAX_FILE_BYTES
from annsim.outputs import OutputKind
from annsim.project.matlab.saved_file import SavedFile
from annsim.project.migrations import VERSION, migrated
from annsim.project.prediction.bands import spread_of
from annsim.project.prediction.forecast import can_run_free
from annsim.project.prediction.reliability import reliability_of
from annsim.project.project import Project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.runs import checkpoints
from annsim.project.runs.problem import without_mismatched_rule_state
from annsim.value import PackedArray, first_error_sentence

SUFFIX = ".annsim"
FORMAT = "annsim"
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")
_compact = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _begins_as_project(path: Path) -> bool:
    with path.open("rb") as stream:
        return bool(re.match(rb'(\xef\xbb\xbf)?\s*{\s*"format":\s*"annsim"', stream.read(64)))


PROJECT_OUTPUT = OutputKind("project", _begins_as_project)


def save(project: Project, path: Path, *, model_only: bool = False) -> None:
    """Write a project file. `model_only` leaves out the rows, the runs and the studies."""
    if model_only:
        if (warning := rows_in_model(project)) and warning not in project.notes:
            project = project.but(notes=f"{project.notes}\n\n{warning}".lstrip())
        spread = spread_of(project) if can_run_free(project) else None
        project = project.but(reliability=reliability_of(project).but(spread=spread))
        data = project.data and project.data.without_rows()
        project = project.but(weights=project.kept_weights, run=None, past_runs=(), data=data)
        lesson = project.lesson and project.lesson.without_stored_rows()
        project = project.but(studies=(), model_table=None, lesson=lesson, work=None)
    project = checkpoints.for_saving(project)
    document = {"format": FORMAT, "version": VERSION, **project.as_document()}
    with replacing(path) as stream:
        for piece in _json_pieces(document, "\n"):
            # for text such as an undecodable file name
            stream.write(piece.encode(errors="replace"))
        stream.write(b"\n")
        if stream.tell() > MAX_FILE_BYTES:
            raise InputError(_("The project is over the limit of 1 GiB; save the model only."))


def _json_pieces(node: Any, newline: str) -> Iterator[str]:
    """Indented JSON with each list of numbers on one line, in pieces that are quick to encode."""
    if isinstance(node, dict) and node:
        brackets, entries = "{}", [(f"{_compact(key)}: ", value) for key, value in node.items()]
    elif isinstance(node, list | tuple) and node and _needs_own_line(node[0]):
        brackets, entries = "[]", [("", value) for value in node]
    else:
        yield _compact(node)
        return
    for index, (key, value) in enumerate(entries):
        yield f"{',' if index else brackets[0]}{newline}  {key}"
        yield from _json_pieces(value, newline + "  ")
    yield newline + brackets[1]


def _needs_own_line(node: Any) -> bool:
    return isinstance(node, dict | list | tuple) or (isinstance(node, str) and len(node) > 40)


def load(path: str | PathLike[str], variable: str | None = None) -> Project:
    """Open a project file, or a network that MATLAB saved. Nothing in it is ever run as code.

    `variable` chooses among the networks of a .mat file.
    """
    raw, name = read_bytes(Path(path)), Path(path).name
    if is_mat_file(raw, name):
        return SavedFile.of(raw, name).project(variable)
    if variable is not None:
        raise InputError(_("{file} is no .mat file, so it has no variables.").format(file=name))
    return from_bytes(raw, name)


def from_bytes(raw: bytes, name: str) -> Project:
    """The project in the contents of a file, whose name is for the messages."""
    try:
        document = json.loads(raw)
        if _SURROGATE.search(raw):  # JSON can hold an unpaired surrogate, on which Qt crashes
            document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        message = _("{file} is cut short, damaged or not a project; open another copy of it.")
        line = getattr(error, "lineno", 1)
        if 1 < line < raw.count(b"\n"):  # as after an edit by hand
            message = _("{file} is damaged at line {line:,}; correct it, or open another copy.")
        raise InputError(message.format(file=name, line=line)) from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(_("{file} is not an annsim project.").format(file=name))
    version = document.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        message = _("{file} is in format {version}, from a newer annsim; upgrade to open it.")
        raise InputError(message.format(file=name, version=version))
    try:
        if type(version) is not int or version < 1:
            raise ValueError(_("{name} is missing.").format(name="version"))
        project = Project.from_document(migrated(document, version))
        return without_mismatched_rule_state(checkpoints.with_data_filled_in(project))
    except (ValueError, TypeError) as error:
        detail = first_error_sentence(error) if isinstance(error, ValidationError) else str(error)
        message = _("{file} is damaged ({detail}); open another copy of it.")
        raise InputError(message.format(file=name, detail=detail.rstrip(".。"))) from None


def schema() -> dict[str, Any]:
    """The JSON Schema of the file."""
    described = Project.model_json_schema()
    described["properties"] = {
        "format": {"const": FORMAT},
        "version": {"const": VERSION},
        **described["properties"],
        "arrays": {"type": "array", "items": PackedArray.model_json_schema()},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **described,
        "title": "annsim project",
        "required": ["format", "version"],
    }
