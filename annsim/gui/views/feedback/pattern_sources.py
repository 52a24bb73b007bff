"""Patterns of ±1 from typed characters and from image files. Dark is on."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QImageReader, QPainter

from annsim.data.patterns import Shape
from annsim.errors import InputError
from annsim.gui.system import theme
from annsim.i18n import _

FONT_SIZE = 192  # pixels; the character is then averaged down to the grid


def _darkness(image: QImage, shape: Shape) -> np.ndarray:
    """Each cell's darkness from 0 to 1, with the image as large as fits on a white ground."""
    rows, columns = shape
    small = image.scaled(
        columns,
        rows,
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    paper = QImage(columns, rows, QImage.Format.Format_RGB32)
    paper.fill(Qt.GlobalColor.white)
    with QPainter(paper) as painter:
        painter.drawImage((columns - small.width()) // 2, (rows - small.height()) // 2, small)
    grey = paper.convertToFormat(QImage.Format.Format_Grayscale8)
    lines = np.frombuffer(grey.constBits(), np.uint8).reshape(rows, grey.bytesPerLine())
    return 1 - lines[:, :columns].ravel() / 255


def from_character(character: str, shape: Shape) -> np.ndarray:
    """The pattern of a character, drawn as large as fits.

    ASCII characters are bold; others, such as the denser Chinese ones, are not.
    """
    font = theme.font(FONT_SIZE, bold=character.isascii())
    metrics = QFontMetrics(font)
    ink = metrics.tightBoundingRect(character)
    if ink.isEmpty() or not metrics.inFontUcs4(ord(character)):
        message = _("No font on this computer can draw “{character}”; paint it instead.")
        raise InputError(message.format(character=character))
    image = QImage(ink.size(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(Qt.GlobalColor.black)
        painter.drawText(-QRectF(ink).topLeft(), character)
    return np.where(_darkness(image, shape) > 0.4, 1.0, -1.0)


def from_image(path: Path, shape: Shape) -> np.ndarray:
    """The pattern of an image file.

    A cell is on where the image is darker than halfway between its own lightest and darkest.
    """
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)  # a photograph may be stored on its side
    if (image := reader.read()).isNull():
        message = _("{file} cannot be read as an image; save it as PNG or JPEG.")
        raise InputError(message.format(file=path.name))
    darkness = _darkness(image, shape)
    if np.ptp(darkness) < 0.02:
        message = _("At this size {file} is all one shade, so it makes no pattern.")
        raise InputError(message.format(file=path.name))
    return np.where(darkness > (darkness.min() + darkness.max()) / 2, 1.0, -1.0)
