"""Notes are typeset in both kinds of report, and nothing in them is run or fetched."""

import io

import docx
import pytest

from annsim.export.report.blocks import Paragraph, Report, Span
from annsim.export.report.notes import note_blocks
from annsim.export.report.web_page import web_page
from annsim.export.report.word.document import word_bytes
from annsim.rules.registry import RULES
from tests.export.report.test_report import Page


def report(notes):
    return Report("", "", note_blocks(notes), "")


def body(notes):
    return docx.Document(io.BytesIO(word_bytes(report(notes)))).element.body


def outline(element):
    """An equation's structure as text, such as f(num(1)den(n))."""
    tag = element.tag.partition("}")[2]
    inside = "".join(outline(each) for each in element if not each.tag.endswith("Pr"))
    return element.text if tag == "t" else inside if tag in ("r", "oMath") else f"{tag}({inside})"


@pytest.mark.parametrize("bold", ["目的：", "“引号”", "plain", "(a)"])
def test_bold_needs_no_space_around_it(bold):
    (paragraph,) = note_blocks(f"前**{bold}**文字")
    assert paragraph.text == (Span("前"), Span(bold, is_bold=True), Span("文字"))


def test_dollars_are_formulas_but_not_in_prices_or_code():
    text, formula, rest = note_blocks("$5 and $6, `$x$` or $a*b*c$\n$$\nx\n- y\n$$\nend")
    assert text.text == (
        Span("$5 and $6, "),
        Span("$x$", is_code=True),
        Span(" or "),
        Span("a*b*c", is_formula=True),
    )
    assert formula == Paragraph((Span("x\n- y", is_formula=True),), "formula")
    assert rest.text == (Span("end"),)


def test_lists_headings_and_tables_keep_their_shape():
    heading, first, nested, second, table = note_blocks("## A\n3. x\n   - y\n4. z\n\n|a|\n|-|\n|b|")
    assert (heading.level, table.rows) == (2, [[(Span("b"),)]])
    assert [(p.marker, p.indent) for p in (first, nested, second)] == [
        ("3.", 1),
        ("•", 2),
        ("4.", 1),
    ]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac{1}{n}", "f(num(1)den(n))"),
        (r"(a+b)^2", "sSup(e(d(e(a+b)))sup(2))"),
        (r"\sum_{i}^n (a-b) x + c", "nary(sub(i)sup(n)e(d(e(a−b))x))+c"),
        (r"\sqrt{\hat{y}}", "rad(deg()e(acc(e(y))))"),
        (r"\begin{bmatrix}1&2\\3\end{bmatrix}", "d(e(m(mr(e(1)e(2))mr(e(3)e()))))"),
        (r"\left( x \right) y", "d(e(x))y"),
        (r"\text{a\_\{b\}}", "a_{b}"),
    ],
)
def test_a_formula_becomes_a_word_equation(latex, expected):
    (equation,) = body(f"$${latex}$$").xpath("//m:oMathPara/m:oMath")
    assert outline(equation) == expected


@pytest.mark.parametrize("latex", [r"\nosuch{x}", r"x^", r"\left("])
def test_a_formula_that_is_not_understood_stays_as_it_was_typed(latex):
    notes = f"see ${latex}$"
    assert notes in "".join(body(notes).xpath("//w:t/text()"))
    assert notes in Page(web_page(report(notes))).text


def test_the_formula_of_every_rule_is_typeset():
    formulas = [rule.formula for rule in RULES.values() if rule.formula]
    notes = "\n\n".join(f"$${each}$$" for each in formulas)
    assert len(body(notes).xpath("//m:oMath")) == len(formulas) > 50
    assert web_page(report(notes)).count("<math") == len(formulas)


def test_markup_in_notes_stays_text():
    notes = r"<b>a</b> ![b](x.png) [c](https://example.org) $\text{<i>d</i>} \href{x}{e} &#60;u>$"
    page = Page(web_page(report(notes)))
    assert "math" in page.tags and not page.tags & {"b", "i", "u", "img", "a"}
    assert not page.addresses
    assert "<b>a</b> b c (https://example.org)" in page.text and "<i>d</i>" in page.text
