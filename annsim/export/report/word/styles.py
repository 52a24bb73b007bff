"""The page, fonts and styles of the Word file. Changing a style there restyles the whole report."""

from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from annsim.export.report.word.xml import element
from annsim.i18n import language

LATIN_FONT, CODE_FONT = "Times New Roman", "Consolas"
CHINESE_FONT, CHINESE_HEADING_FONT = "SimSun", "SimHei"  # 宋体 and 黑体, as journals ask
TEXT_WIDTH, INDENT = Mm(160), Mm(7)
TABLE_STYLE = "Three Rules"
CENTRED = WD_ALIGN_PARAGRAPH.CENTER

# The style of each look of a paragraph.
LOOKS = {
    "body": "Normal",
    "verdict": "Verdict",
    "warning": "Warning",
    "quote": "Quote",
    "code": "Code",
    "item": "List Item",
    "formula": "Formula",
    "equation": "Model Equation",
    "reference": "Reference",
}
# Each style's font size, and the space before and after it, in points.
SIZES = {
    "Normal": (11, 0, 6),
    "Title": (20, 0, 4),
    "Subtitle": (10.5, 0, 14),
    "Heading 1": (14, 18, 6),
    "Heading 2": (12, 12, 4),
    "Heading 3": (11, 8, 4),
    "Caption": (9.5, 6, 4),
    "Footer": (9, 0, 0),
    "Verdict": (12, 8, 6),
    "Warning": (11, 8, 6),
    "Quote": (11, 0, 6),
    "Code": (9.5, 0, 6),
    "List Item": (11, 0, 3),
    "Formula": (11, 3, 6),
    "Model Equation": (10, 0, 3),
    "Reference": (10, 0, 3),
    "Figure": (10, 8, 0),
    "Axis Title": (10, 0, 0),
    "Table Text": (9.5, 1.5, 1.5),
    "Small Table Text": (8, 1.5, 1.5),
    "Table Note": (9, 3, 10),
    "Headline": (16, 0, 0),
}
HEADINGS = ("Title", "Heading 1", "Heading 2", "Heading 3")
BOLD = (*HEADINGS, "Verdict", "Headline")


def blank_document() -> Document:
    """An empty A4 document with the report's styles."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)
    for name in SIZES:
        _set_style(document, name)
    styles: Any = document.styles
    for name in ("Formula", "Figure", "Axis Title", "Headline", "Footer"):
        styles[name].paragraph_format.alignment = CENTRED
    for name in (*HEADINGS, "Figure", "Axis Title"):
        styles[name].paragraph_format.keep_with_next = True
    styles["Warning"].font.color.rgb = RGBColor(0xA3, 0x3B, 0x00)
    for tag in styles.element.iter(qn("w:lang")):
        tag.set(qn("w:eastAsia"), "zh-CN")
        tag.set(qn("w:val"), "en-GB")
    _add_table_style(document)
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")  # or Word opens it in the mode for old files
    return document


def _set_style(document: Document, name: str) -> None:
    styles: Any = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    if name != "Normal":
        style.base_style = styles["Normal"]
    # The template's own fonts, colours and borders would override those below.
    for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
        unwanted.getparent().remove(unwanted)
    size, before, after = SIZES[name]
    style.font.size, style.font.bold = Pt(size), name in BOLD or None
    style.font.name = CODE_FONT if name == "Code" else LATIN_FONT
    fonts = style.element.rPr.rFonts
    fonts.set(qn("w:eastAsia"), CHINESE_HEADING_FONT if name in HEADINGS else CHINESE_FONT)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after = Pt(before), Pt(after)
    spacing.line_spacing = 1 if size < 11 else 1.25 if language() == "zh_CN" else 1.1


def _add_table_style(document: Document) -> None:
    """The table of a paper: a rule above it, one below it, and one under its headings."""
    styles: Any = document.styles
    style = styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    style.base_style = styles["Normal Table"]

    def rule(side: str, eighths_of_a_point: int) -> Any:
        return element(f"w:{side}", val="single", sz=eighths_of_a_point, color="000000")

    outer = element("w:tblBorders", rule("top", 12), rule("bottom", 12))
    under_headings = element("w:tcPr", element("w:tcBorders", rule("bottom", 6)))
    style.element.append(element("w:tblPr", outer))
    style.element.append(element("w:tblStylePr", under_headings, type="firstRow"))
