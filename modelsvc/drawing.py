"""What every chart shares. Importing this loads matplotlib."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BytesIO
from threading import Lock
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from modelsvc.errors import check_choice

# matplotlib shares fonts and caches between figures, and the web server draws from several threads.
_DRAWING = Lock()
# matplotlib's own font has no Chinese, Japanese, Korean, Thai or Indic letters, so a PNG takes each from
# the first of these that is installed and has it: Linux's, then those of macOS, then those of Windows.
_OTHER_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Noto Sans Thai", "Noto Sans Devanagari"),
    *("Hiragino Sans", "Arial Unicode MS"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Leelawadee UI", "Nirmala UI"),
)
# Users' text stays text, even between two dollar signs. In an SVG the reader's own fonts draw it.
_SETTINGS: Any = {"text.parse_math": False, "svg.fonttype": "none"}
# This warning would spell users' text into the log.
warnings.filterwarnings("ignore", message="Glyph .* missing from font")


@cache
def _fonts() -> list[str]:
    # matplotlib lists the fonts once and for all, and so would miss one that was installed for this purpose.
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
    installed = font_manager.get_font_names()
    return ["sans-serif", *(name for name in _OTHER_FONTS if name in installed)]


def render(draw: Callable[[Figure, Axes], None], file_format: str) -> bytes:
    check_choice("The chart's format", file_format, ("svg", "png"))
    with _DRAWING, rc_context(_SETTINGS | {"font.family": _fonts()}):
        figure = Figure(layout="constrained")
        axes = figure.subplots()
        axes.grid(color="0.9")
        axes.spines[["top", "right"]].set_visible(False)
        draw(figure, axes)
        output = BytesIO()
        figure.savefig(output, format=file_format, dpi=200)
        return output.getvalue()
