"""Text in a Word file: styled spans, equations, and numbers that Word keeps up to date."""

from dataclasses import replace

from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from annsim.export.report.blocks import RichText, spans_of
from annsim.export.report.mathml import mathml_of
from annsim.export.report.word.formulas import word_equation
from annsim.export.report.word.styles import CODE_FONT
from annsim.export.report.word.xml import element, writable
from annsim.i18n import language


def add_text(paragraph: Paragraph, text: RichText, is_bold: bool = False) -> None:
    """Add text to a paragraph. A formula that is not understood stays as it was typed."""
    for span in spans_of(text):
        if span.is_formula and (math := mathml_of(span.text)) is not None:
            paragraph._p.append(word_equation(math))
            continue
        if span.is_formula:
            span = replace(span, text=f"${span.text}$")
        run = paragraph.add_run(writable(span.text))
        if is_bold or span.is_bold:
            run.bold = True
        if span.is_italic:
            run.italic = True
        if span.is_struck:
            run.font.strike = True
        if span.is_code:
            run.font.name = CODE_FONT
        if language() == "zh_CN" and "“" in span.text:  # or Word takes the narrow Latin quotes
            run.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")


def set_apart(paragraph: Paragraph, alignment: str) -> None:
    """Make a paragraph's equation a displayed one, aligned "left" or "center"."""
    for equation in paragraph._p.findall(qn("m:oMath")):
        settings = element("m:oMathParaPr", element("m:jc", val=alignment))
        paragraph._p.append(element("m:oMathPara", settings, equation))


def add_field(paragraph: Paragraph, instruction: str, shown: str, is_bold: bool = False) -> None:
    """Add a field, such as "PAGE", with the text that it shows until Word works it out."""
    run = paragraph.add_run(shown)
    run.bold = is_bold or None
    paragraph._p.append(element("w:fldSimple", run.element, instr=f" {instruction} "))
