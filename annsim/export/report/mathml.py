"""LaTeX as MathML, which a browser typesets, and from which Word's equations are made."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# Only those that lay a formula out. A link or a style could make the page fetch something.
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("mathvariant", "maxsize", "minsize", "movablelimits", "stretchy", "width"),
}
_WORDS = re.compile(r"\\text\{((?:\\.|\{\}|[^{}\\])*)\}")
_ESCAPE = re.compile(r"\\(?:(text[a-z]+)\{\}|([#$%&_{}]))")
_SIGNS = {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
}
_FIRST_PRIVATE = 0xF0000  # the characters from here stand for the words, during the conversion


def mathml_of(latex: str, is_displayed: bool = False) -> Element | None:
    """A formula as a `math` element, or None if its LaTeX is not understood."""
    words: dict[int, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        """Take out the words of a \\text, in which the converter knows no escapes."""
        code = _FIRST_PRIVATE + len(words)
        text = _ESCAPE.sub(lambda sign: sign[2] or _SIGNS.get(sign[1], sign[0]), found[1])
        words[code] = text.replace(" ", "\N{NO-BREAK SPACE}")
        return rf"\text{{{chr(code)}}}"

    latex = re.sub(r"\{(aligned|align)\}", "{align*}", _WORDS.sub(set_aside, latex))
    latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
    latex = re.sub(r"\\(arg|argmax|argmin|sgn)(?![A-Za-z])", r"\\operatorname{\1}", latex)
    try:
        math = convert_to_element(latex, display="block" if is_displayed else "inline")
    except Exception:  # the converter raises many kinds of exception for invalid LaTeX
        return None
    for element in math.iter():
        text = html.unescape(element.text or "")
        if re.match(r"\\[A-Za-z]", text):  # a command that it does not know
            return None
        element.text = text.translate(words)
        element.attrib = {name: v for name, v in element.attrib.items() if name in ATTRIBUTES}
    return math
