"""Writes the pages in docs/ that come from the declarations. Run with `./dev docs`."""

import json
from pathlib import Path

from annsim.project.file import schema
from annsim.project.values.recipe import Stage
from annsim.rules.registry import RULES
from annsim.rules.stop import Stop

DOCS = Path(__file__).parents[1] / "docs"


def in_a_cell(text):
    """Text for a Markdown table, in which a bare bar, as in |e|, would end the cell."""
    return text.replace("|", r"\|")


def settings_table(declared, values):
    rows = [
        f"| `{name}` | {values[name]} | {in_a_cell(f'{field.title}. {field.description}')} |"
        for name, field in declared.model_fields.items()
        if field.title
    ]
    return "\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows]) if rows else ""


def rules_page():
    parts = [
        "# Learning rules",
        "This page is generated from the rules' declarations by `./dev docs`. Any setting can be "
        "given as `--set NAME=VALUE`, or as a keyword of `fit` and `train`.",
        "## Stopping",
        settings_table(Stop, Stop().fields()),
    ]
    family = None
    for name, rule in RULES.items():
        if rule.family != family:
            family = rule.family
            parts.append(f"## {family}")
        parts += [f"### `{name}`: {rule.title}", rule.summary, f"$${rule.formula}$$", rule.legend()]
        if rule.is_reconstructed:
            parts.append("The course's own formula is lost; this one is a reconstruction.")
        parts.append(settings_table(rule, Stage.of(name).settings()))
        if rule.stop_defaults:
            own = ", ".join(f"`{key}` {value}" for key, value in rule.stop_defaults.items())
            parts.append(f"Its own stop defaults: {own}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def pages():
    return {
        DOCS / "project.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
        DOCS / "rules.md": rules_page(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
