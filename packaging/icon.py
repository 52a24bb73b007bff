"""The program's icon, in the formats of Windows and macOS. Qt picks the format by the suffix."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

DRAWING = Path(__file__).resolve().parents[1] / "resources/icons/annsim.svg"


def write_icon(path: Path, pixels: int) -> Path:
    reader = QImageReader(str(DRAWING))
    reader.setScaledSize(QSize(pixels, pixels))
    if not reader.read().save(str(path)):
        raise OSError(f"cannot write {path}")
    return path
