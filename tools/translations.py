"""Keeps the Chinese catalogue in step with the source. `./dev docs` runs this.

It adds each new message to annsim.po with an empty translation, drops those that are no longer
used, and compiles annsim.mo, which is what the program reads.
"""

import ast
import io
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from babel.messages import Catalog, mofile, pofile

from annsim import cli

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "annsim"
SOURCE = ROOT / "resources/translations/zh_CN/LC_MESSAGES/annsim.po"
COMPILED = SOURCE.with_suffix(".mo")
MARKERS = {"_", "N_", "ngettext"}
HEADER = "# annsim in Simplified Chinese. See docs/translating.md."


def used():
    """Each message, as text or as a singular and a plural, with the files that use it."""
    places = {}
    for file in PACKAGE.rglob("*.py"):
        for message in marked(file.read_text("utf-8")):
            places.setdefault(message, set()).add(file.relative_to(PACKAGE).as_posix())
    for message in help_messages():
        places.setdefault(message, {"cli"})
    return places


def marked(source):
    """The messages in some code. Babel's own reader misses those inside an f-string."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in MARKERS:
            texts = [each.value for each in call.args[:2] if isinstance(each, ast.Constant)]
            if texts:
                yield tuple(texts) if call.func.id == "ngettext" else texts[0]


def help_messages():
    """What the command line asks to have translated, as it prints each command's help."""
    asked = []

    def print_help(app, words):
        cli.app.help_print(words)
        for name in filter(lambda name: not name.startswith("-"), app):
            print_help(app[name], [*words, name])

    with (
        mock.patch("annsim.cli.language._", lambda message: asked.append(message) or message),
        redirect_stdout(io.StringIO()),
    ):
        print_help(cli.app, [])
    return asked


def translated():
    with SOURCE.open("rb") as stream:
        return pofile.read_po(stream)


def updated(old):
    catalogue = Catalog("zh_CN", header_comment=HEADER, project="annsim", fuzzy=False)
    catalogue.creation_date, catalogue.revision_date = old.creation_date, old.revision_date
    catalogue.last_translator = catalogue.language_team = "The annsim developers"
    catalogue.msgid_bugs_address, catalogue.version = "", ""
    for message, files in used().items():
        known = old.get(message[0] if isinstance(message, tuple) else message)
        added = catalogue.add(message, locations=[(file, None) for file in sorted(files)])
        added.flags.clear()
        added.string = known.string if known and known.id == message else added.string
    return catalogue


def write(catalogue):
    with SOURCE.open("wb") as stream:
        pofile.write_po(stream, catalogue, width=None, sort_by_file=True)
    with COMPILED.open("wb") as stream:
        mofile.write_mo(stream, catalogue)


if __name__ == "__main__":
    write(updated(translated()))
