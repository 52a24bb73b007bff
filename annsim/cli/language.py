"""The command line in the user's language, including the help and errors that cyclopts makes."""

import locale
import os
from typing import TYPE_CHECKING, Any

from cyclopts import CycloptsError, exceptions

from annsim.i18n import _, language

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel
    from rich.console import Console, ConsoleOptions


def system_language() -> str:
    """The name of the user's language.

    It comes from the variables that gettext reads, in gettext's order, or else from the locale, as
    on Windows.
    """
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return next(filter(None, map(os.environ.get, names)), locale.getlocale()[0] or "")


class HelpPrinter:
    """A help formatter for cyclopts, which translates the docstrings of the commands."""

    def render_usage(self, console: "Console", options: "ConsoleOptions", usage: Any) -> None:
        console.print(_("Usage: {usage}").format(usage=usage.plain), markup=False, highlight=False)

    def render_description(self, console: "Console", options: "ConsoleOptions", text: Any) -> None:
        for paragraph in _translated(text):
            console.print(paragraph + "\n", markup=False, highlight=False)

    def __call__(self, console: "Console", options: "ConsoleOptions", panel: "HelpPanel") -> None:
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(style="cyan", no_wrap=True)
        table.add_column(overflow="fold")
        for entry in panel.entries:
            table.add_row(
                Text(" ".join(entry.display_labels_with_metavar)), Text(_description(entry))
            )
        if panel.entries:
            console.print(Text(_(str(panel.title)), "bold"), table, "")


def _translated(help_text: Any) -> list[str]:
    """The paragraphs of a help text, each in the user's language."""
    written = help_text.primary_renderable.plain if hasattr(help_text, "primary_renderable") else ""
    return [_(" ".join(paragraph.split())) for paragraph in written.split("\n\n") if paragraph]


def _description(entry: "HelpEntry") -> str:
    parts = _translated(entry.description)
    if entry.choices:
        parts.append(_("[one of: {choices}]").format(choices=" | ".join(entry.choices)))
    if entry.default not in (None, "", "False", "()"):
        parts.append(_("[default: {value}]").format(value=entry.default))
    return " ".join(parts)


def reason_for(error: CycloptsError) -> str:
    """The sentence that says why a command was refused. cyclopts's own are in English only."""
    if language() == "en":
        return str(error)
    name = error.argument.name if error.argument else ""
    if isinstance(error, exceptions.MissingArgumentError):
        return _("{name} needs a value; see --help.").format(name=name)
    if isinstance(error, exceptions.CoercionError | exceptions.ValidationError) and name:
        return _("{name} cannot take that value; see --help.").format(name=name)
    if isinstance(error, exceptions.RepeatArgumentError):
        return _("{name} may be given only once.").format(name=error.token.keyword)
    if isinstance(error, exceptions.UnknownOptionError):
        words = [error.token.keyword or error.token.value]
    else:
        words = error.unused_tokens or error.root_input_tokens or []
    return _("{words} is not understood here; see --help.").format(words=" ".join(words))
