"""Figures as files: interactive HTML always, and images where Chrome is present."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..storage import write_text
from .style import CONFIG

NO_CHROME = (
    "No images were written, because Chrome or Chromium was not found. Install one, or run: plotly_get_chrome"
)


def write_figures(figures: Mapping[str, go.Figure], folder: Path, formats: Sequence[str]) -> list[str]:
    """The names of the files written."""
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    if figures:
        write_text(folder / "plotly.min.js", get_plotlyjs())
    for name, figure in figures.items():
        write_text(
            folder / f"{name}.html", figure.to_html(CONFIG, include_plotlyjs="directory", div_id="figure")
        )
    images = [
        {
            "fig": figure,
            "path": folder / f"{name}.{kind}",
            "opts": {"format": kind, "scale": 2 if kind == "png" else 1},
        }
        for name, figure in figures.items()
        for kind in formats
    ]
    try:
        if images:
            kaleido.write_fig_from_object_sync(images, kopts={"mathjax": False}, cancel_on_error=True)
    except ChromeNotFoundError:
        print(NO_CHROME, file=sys.stderr)
        formats = []
    return [f"{name}.{kind}" for name in figures for kind in ("html", *formats)]
