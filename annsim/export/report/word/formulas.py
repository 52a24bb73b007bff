"""MathML as a Word equation, which is written in Office Math Markup (ECMA-376, part 1, 22.1)."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any
from xml.etree.ElementTree import Element

from docx.oxml.ns import qn

from annsim.export.report.word.xml import element, writable

LARGE_OPERATORS, INTEGRALS = set("∑∏∐⋃⋂∫∬∭∮"), set("∫∬∭∮")
ENDS_OF_AN_OPERAND = set("=<>≤≥≈≠+−,;")
# Word draws an accent from its combining character.
ACCENTS = dict(zip("^~¯˙¨→ˇ", "\u0302\u0303\u0305\u0307\u0308\u20d7\u030c", strict=True))
BARS = set("―‾_")
BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "⟨": "⟩"}
SCRIPTS = {  # what follows the base, by MathML's tag
    "msub": ("sub",),
    "msup": ("sup",),
    "msubsup": ("sub", "sup"),
    "munder": ("sub",),
    "mover": ("sup",),
    "munderover": ("sub", "sup"),
}


def word_equation(math: Element) -> Any:
    """The `m:oMath` element for a `math` element."""
    return element("m:oMath", *_row(list(math)))


def _part(tag: str, *nodes: Element) -> Any:
    """A place in a structure, such as a fraction's numerator, with what it holds."""
    return element(f"m:{tag}", *_row(nodes))


def _structure(tag: str, *parts: Any, **properties: str) -> Any:
    settings = [element(f"m:{name}", val=value) for name, value in properties.items()]
    return element(f"m:{tag}", element(f"m:{tag}Pr", *settings), *parts)


def _row(nodes: Sequence[Element]) -> Iterator[Any]:
    """Some nodes in a line. In Word, a sum holds its operand."""
    nodes, at = _with_brackets_paired(nodes), 0
    while at < len(nodes):
        node, at = nodes[at], at + 1
        if _base(node).text in LARGE_OPERATORS:
            operand = list(takewhile(lambda it: it.text not in ENDS_OF_AN_OPERAND, nodes[at:]))
            yield _large_operator(node, operand)
            at += len(operand)
        else:
            yield from _node(node)


def _base(node: Element) -> Element:
    """What a node's subscripts and superscripts stand on, or the node itself if it has none."""
    return node[0] if node.tag in SCRIPTS and len(node) else node


def _with_brackets_paired(nodes: Sequence[Element]) -> list[Element]:
    """The nodes with each pair of brackets and its contents as one `mfenced`, which can grow.

    MathML puts the square of (a + b)² on the last bracket alone. Here it goes on the whole.
    """
    if nodes and nodes[0].get("fence") and nodes[0].get("form") == "prefix":  # \left, or cases
        is_closed = len(nodes) > 1 and nodes[-1].get("form") == "postfix"
        closing = nodes[-1].text if is_closed else ""
        return [_fenced(nodes[0].text, nodes[1 : len(nodes) - is_closed], closing)]
    paired: list[Element] = []
    openings: list[int] = []
    for node in nodes:
        sign = _base(node).text if _base(node).tag == "mo" else ""
        if openings and sign == BRACKETS[paired[openings[-1]].text or ""]:
            start = openings.pop()
            whole = _fenced(paired[start].text, paired[start + 1 :], sign)
            if node.tag in SCRIPTS:
                whole, base = Element(node.tag), whole
                whole.extend([base, *node[1:]])
            paired[start:] = [whole]
            continue
        if node.tag == "mo" and sign in BRACKETS:
            openings.append(len(paired))
        paired.append(node)
    return paired


def _fenced(opening: str | None, inside: Sequence[Element], closing: str | None) -> Element:
    fenced = Element("mfenced", open=opening or "", close=closing or "")
    fenced.extend(inside)
    return fenced


def _large_operator(node: Element, operand: Sequence[Element]) -> Any:
    sign, *scripts = list(node) or [node]
    limits = dict(zip(SCRIPTS.get(node.tag, ()), scripts, strict=False))
    return _structure(
        "nary",
        *(_part(end, limits[end]) if end in limits else _part(end) for end in ("sub", "sup")),
        _part("e", *operand) if operand else element("m:e", _run("\N{ZERO WIDTH SPACE}")),
        chr=sign.text or "",
        limLoc="subSup" if sign.text in INTEGRALS else "undOvr",
        **{f"{end}Hide": "1" for end in ("sub", "sup") if end not in limits},
    )


def _node(node: Element) -> Iterator[Any]:
    text = node.text or ""
    match node.tag, list(node):
        case "mtext", []:
            yield _run(text, is_words=True)
        case "mi" | "mo" | "mn", []:
            is_name = text.isalpha() and (len(text) > 1 or node.get("mathvariant") == "normal")
            is_bracket = text in (*BRACKETS, *BRACKETS.values())  # whose partner is on another line
            yield _run(text, is_words=is_name or is_bracket or "\u2e80" <= text <= "\u9fff")
        case "mrow", [_, *_] if all(it.get("mathvariant") == "normal" and it.text for it in node):
            yield _run("".join(it.text or "" for it in node), is_words=True)
        case "mfenced", inside:
            ends = {"begChr": node.get("open", ""), "endChr": node.get("close", "")}
            yield _structure("d", _part("e", *inside), **ends)
        case "mspace", _:
            width = node.get("width", "")
            if not width.startswith(("-", "neg")):
                yield _run("\N{THIN SPACE}" if width.startswith("0") else "\N{EM SPACE}", True)
        case "mfrac", [above, below]:
            kind = "noBar" if node.get("linethickness") == "0" else "bar"
            yield _structure("f", _part("num", above), _part("den", below), type=kind)
        case "msqrt", inside:
            yield _structure("rad", _part("deg"), _part("e", *inside), degHide="1")
        case "mroot", [inside, degree]:
            yield _structure("rad", _part("deg", degree), _part("e", inside))
        case "msub", [base, below]:
            yield _structure("sSub", _part("e", base), _part("sub", below))
        case "msup", [base, above]:
            yield _structure("sSup", _part("e", base), _part("sup", above))
        case "msubsup" | "munderover", [base, below, above]:
            yield _structure("sSubSup", _part("e", base), _part("sub", below), _part("sup", above))
        case "mover" | "munder", [base, mark] if mark.text in BARS:
            yield _structure("bar", _part("e", base), pos="top" if node.tag == "mover" else "bot")
        case "mover", [base, mark] if mark.text in ACCENTS:
            yield _structure("acc", _part("e", base), chr=ACCENTS[mark.text or ""])
        case "mover" | "munder", [base, limit]:
            tag = "limUpp" if node.tag == "mover" else "limLow"
            yield _structure(tag, _part("e", base), _part("lim", limit))
        case "mtable", rows if any(map(len, rows)):
            yield _matrix(rows)
        case "mphantom", _:
            return
        case _, inside:
            yield from _row(inside)


def _matrix(rows: Sequence[Element]) -> Any:
    """A matrix, or the cases or lines of an equation. Word needs its rows to be equally long."""
    longest = max(rows, key=len)
    columns = [
        _structure("mc", count="1", mcJc=cell.get("columnalign", "center")) for cell in longest
    ]
    settings = element("m:mPr", element("m:plcHide", val="1"), element("m:mcs", *columns))
    padded = [[*row, *[Element("mtd")] * (len(longest) - len(row))] for row in rows]
    lines = [element("m:mr", *(_part("e", *cell) for cell in row)) for row in padded]
    return element("m:m", settings, *lines)


def _run(text: str, is_words: bool = False) -> Any:
    """Some characters. Word sets letters in italics, unless they are words."""
    characters = element("m:t")
    characters.text = writable(text)
    characters.set(qn("xml:space"), "preserve")
    if is_words:
        return element("m:r", element("m:rPr", element("m:nor")), characters)
    font = element("w:rFonts", ascii="Cambria Math", hAnsi="Cambria Math")
    return element("m:r", element("w:rPr", font), characters)
