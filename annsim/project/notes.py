"""The Markdown of a project's notes, where it differs from the standard."""

import re

# LaTeX between $$ or $, but not "$5 and $6". Code is matched too, so that it is passed over.
_CODE_OR_FORMULA = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?s:.{1,4000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<!\\)\$\$(?P<displayed>[^$]{1,2000})\$\$"
    r"|(?<!\\)\$(?=\S)(?P<inline>[^$`\n]{1,400})(?<=\S)\$(?!\d)"
)
_BOLD = re.compile(r"(?<![*\\])\*\*(?=[^\s*])([^*\n]+)(?<=\S)\*\*(?!\*)")
JOINER = "\N{WORD JOINER}"  # invisible, and to Markdown a letter


def formulas_in(markdown: str) -> list[re.Match[str]]:
    """Each formula of a text. Its LaTeX is the group "displayed" or the group "inline"."""
    return [found for found in _CODE_OR_FORMULA.finditer(markdown) if not found["ticks"]]


def with_sure_bold(markdown: str) -> str:
    """Markdown in which `**目的：**文字` is bold.

    By the standard, asterisks between a punctuation mark and a letter are only asterisks, which
    suits no language that is written without spaces. So a `JOINER` goes beside such a mark.
    """

    def padded(found: re.Match[str]) -> str:
        before, after = ("" if found[1][end].isalnum() else JOINER for end in (0, -1))
        return f"**{before}{found[1]}{after}**"

    return _BOLD.sub(padded, markdown)
