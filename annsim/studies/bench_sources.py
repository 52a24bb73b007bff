"""Making a control project from what a user names: a preset, a bench file or a project."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from annsim.analysis.families.plant_model import model_bench_fields
from annsim.bench.bench import Bench
from annsim.bench.presets import PRESETS, preset_bench
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _, listing
from annsim.project import file
from annsim.project.edits.control import control_project
from annsim.project.lessons.catalogue import names_a_lesson, open_lesson
from annsim.project.project import Project

BenchSource = str | PathLike[str] | Mapping[str, Any] | Bench | Project


def open_bench(source: BenchSource) -> Project:
    """A control project for a preset's name, a file, the keys of a bench file, or a project.

    A control project is returned as it is. Any other project is taken as the model of a plant.
    """
    if isinstance(source, Project):
        return source if source.bench else open_bench({"model": source})
    if isinstance(source, Bench):
        return control_project(source)
    if isinstance(source, Mapping):
        return control_project(bench_from(source))
    path = Path(source)
    if names_a_lesson(path):
        return open_bench(open_lesson(str(path)))
    if str(source).lower() in PRESETS or not (path.suffix or path.exists()):
        return control_project(preset_bench(str(source)))
    if path.suffix.lower() == file.SUFFIX:
        return open_bench(file.load(path))
    return control_project(bench_from(_keys_in(path), path.parent))


def bench_from(keys: Mapping[str, Any], folder: Path = Path()) -> Bench:
    """The bench that the keys of a bench file give.

    `model` is a trained project, or its file in `folder`. It brings defaults for the other keys.
    """
    for key in keys:
        if key not in Bench.model_fields:
            message = _("A bench has no key {key}; it has {keys}.")
            raise InputError(message.format(key=key, keys=listing(Bench.model_fields)))
    model = keys.get("model")
    if isinstance(model, str | PathLike):
        model = file.load(folder / model)
    if not isinstance(model, Project):
        return Bench.checked(**keys)
    others = {key: value for key, value in keys.items() if key != "model"}
    return Bench.checked(**model_bench_fields(model) | others)


def _keys_in(path: Path) -> dict[str, Any]:
    raw = read_bytes(path)
    try:
        keys = json.loads(raw)
    except (ValueError, RecursionError) as error:
        message = _("{file} is not a bench file: its JSON is broken at line {line:,}.")
        raise InputError(message.format(file=path.name, line=getattr(error, "lineno", 1))) from None
    if not isinstance(keys, dict):
        message = _(
            "{file} is not a bench file, which is one JSON object with a plant and a trial."
        )
        raise InputError(message.format(file=path.name))
    return keys
