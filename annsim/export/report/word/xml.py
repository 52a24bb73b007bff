"""Pieces of Word's XML, for what python-docx has no call for."""

import re
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """A text with a space for each control character, which no Word file can hold."""
    return _NOT_IN_XML.sub(" ", text)


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """An element such as "w:shd", whose attributes are in the same namespace."""
    prefix = tag.partition(":")[0]
    made = OxmlElement(tag, {qn(f"{prefix}:{name}"): str(v) for name, v in attributes.items()})
    made.extend(children)
    return made
