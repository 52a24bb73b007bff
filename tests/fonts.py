"""Limits the tests to the fonts that `./dev` installs, so that every machine measures text alike.

Only Linux finds fonts through fontconfig. Elsewhere the tests use the system's fonts.
"""

from pathlib import Path
from xml.sax.saxutils import escape

import platformdirs

WIDE_FONT, NARROW_FONT = "DejaVu Sans", "Noto Sans CJK SC"
# From Debian's fonts-dejavu-core and fonts-noto-cjk.
FONT_FILES = (
    "DejaVuSans.ttf",
    "DejaVuSans-Bold.ttf",
    "NotoSansCJK-Regular.ttc",
    "NotoSansCJK-Bold.ttc",
)


def write_fontconfig(folder: Path) -> Path:
    """Write a fontconfig file that shows only `FONT_FILES`, and return its path."""
    accepted = "".join(f"<glob>*/{name}</glob>" for name in FONT_FILES)
    path = folder / "fonts.conf"
    path.write_text(
        f"""<fontconfig>
  <dir>/usr/share/fonts</dir>
  <cachedir>{escape(str(platformdirs.user_cache_path("fontconfig")))}</cachedir>
  <selectfont>
    <acceptfont>{accepted}</acceptfont>
    <rejectfont><glob>*.*</glob></rejectfont> <!-- "*" would hide the folders too -->
  </selectfont>
  <match>
    <edit name="family" mode="append_last"><string>{WIDE_FONT}</string></edit>
    <edit name="family" mode="append_last"><string>{NARROW_FONT}</string></edit>
  </match>
</fontconfig>
""",
        encoding="utf-8",
    )
    return path
