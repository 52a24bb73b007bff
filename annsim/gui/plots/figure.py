"""Figures of a view or the canvas: copied to the clipboard, or saved as PNG, SVG or PDF."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import Field
from PySide6.QtCore import (
    QBuffer,
    QEvent,
    QIODevice,
    QMarginsF,
    QPoint,
    QRect,
    QRectF,
    QSize,
    QSizeF,
    Qt,
)
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from annsim.errors import InputError
from annsim.gui.plots.vector_paint import Flattener
from annsim.gui.system import theme
from annsim.i18n import N_, _
from annsim.value import Value

MM_PER_INCH = 25.4
SCREEN_DPI = 96  # at which a figure's text is as large on paper as it is in the window
LEAST_SIZE = QSize(640, 400)  # of a copied figure, however small its view is
MOST_PIXELS = 100_000_000


class FigureFormat(Value):
    """The file format and the size in which a figure is saved."""

    kind: Literal["png", "svg", "pdf"] = Field(
        "png",
        title=N_("Format"),
        json_schema_extra={
            "titles": {
                "png": N_("PNG, pixels"),
                "svg": N_("SVG, vectors"),
                "pdf": N_("PDF, vectors"),
            }
        },
    )
    width: float = Field(160, ge=50, le=1000, title=N_("Width in mm"))
    height: float = Field(100, ge=40, le=1000, title=N_("Height in mm"))
    dpi: int = Field(
        300, ge=72, le=1200, title=N_("Dots per inch"), description=N_("For PNG only.")
    )

    def pixels(self, dpi: int) -> QSize:
        return (QSizeF(self.width, self.height) * dpi / MM_PER_INCH).toSize()


@dataclass(frozen=True)
class Figure:
    """An image that can be painted at any size, to be copied, saved or put in a report."""

    name: str
    size: QSize  # at which it is copied
    paint: Callable[[QPainter, QSize], None]  # lays it out afresh at any size


def figure_of_widget(name: str, size: QSize, make: Callable[[], QWidget]) -> Figure:
    """A figure of a widget that `make` builds afresh, so that it needs no window."""

    def paint(painter: QPainter, wanted: QSize) -> None:
        widget = make()
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.show()
        for _round in range(2):  # a plot's axes are laid out only after the plot itself
            widget.resize(wanted)
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
        widget.hide()
        widget.deleteLater()

    return Figure(name, size, paint)


def _paint_on(device: QPaintDevice, figure: Figure, size: QSize, scale: float) -> None:
    with QPainter(device) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.scale(scale, scale)
        painter.fillRect(
            QRectF(0, 0, size.width() + 1, size.height() + 1), QColor(theme.current().surface)
        )
        page = Flattener(painter, size)
        with QPainter(page) as flattened:
            figure.paint(flattened, size)


def as_image(figure: Figure, size: QSize, pixels: QSize) -> QImage:
    """Lay out a figure at `size`, and paint it on an image of `pixels`."""
    if pixels.width() * pixels.height() > MOST_PIXELS:
        raise InputError(
            _("That is over 100 million pixels; choose fewer dots per inch, or vectors.")
        )
    image = QImage(pixels, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.current().surface))
    _paint_on(image, figure, size, pixels.width() / size.width())
    return image


def copy_figure(figure: Figure) -> None:
    """Put a figure on the clipboard, at twice its size so that it stays sharp on a slide."""
    QApplication.clipboard().setImage(as_image(figure, figure.size, figure.size * 2))


def render_figure(figure: Figure, chosen: FigureFormat) -> Callable[[], bytes]:
    """Draw a figure now, and return a function that gives the file's bytes on any thread."""
    size, output = chosen.pixels(SCREEN_DPI), QBuffer()
    output.open(QIODevice.OpenModeFlag.WriteOnly)
    if chosen.kind == "png":
        image = as_image(figure, size, chosen.pixels(chosen.dpi))
        image.setDotsPerMeterX(round(chosen.dpi * 1000 / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return lambda: _png_bytes(image)
    if chosen.kind == "svg":
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the older one cannot clip
        svg.setOutputDevice(output)
        svg.setResolution(SCREEN_DPI)
        svg.setSize(size)
        svg.setViewBox(QRect(QPoint(), size))
        svg.setTitle(figure.name)
        svg.setDescription("")
        _paint_on(svg, figure, size, 1)
    else:
        pdf = QPdfWriter(output)
        pdf.setResolution(SCREEN_DPI)
        page = QSizeF(chosen.width, chosen.height)
        pdf.setPageSize(
            QPageSize(page, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        pdf.setPageMargins(QMarginsF())
        _paint_on(pdf, figure, size, 1)
    written = bytes(output.data().data())
    if chosen.kind == "svg":
        written = _finished_svg(written, chosen)
    return lambda: written


def _finished_svg(svg: bytes, chosen: FigureFormat) -> bytes:
    """Give an SVG its exact size in mm and a fallback font.

    Qt rounds the size to whole pixels, and names no font that every viewer is sure to have.
    """
    # Without geometricPrecision, a browser widens small words until they are cut off.
    size = f'<svg width="{chosen.width:g}mm" height="{chosen.height:g}mm"'.encode()
    size += b' text-rendering="geometricPrecision"'
    svg = re.sub(rb'<svg width="[^"]*" height="[^"]*"', size, svg, count=1)
    return re.sub(rb'(?<=font-family=")[^"]*', rb"\g<0>,sans-serif", svg)


def _png_bytes(image: QImage) -> bytes:
    output = QBuffer()
    image.save(output, "PNG")  # type: ignore[call-overload]
    return bytes(output.data().data())
