"""Figures as files: interactive HTML always, and images where Chrome is present."""

import sys
from collections.abc import Mapping
from pathlib import Path

import plotly.graph_objects as go

from ..storage import write_text
from .style import CONFIG

NO_CHROME = (
    "No images were written, because Chrome or Chromium {}. The report shows interactive figures instead."
    " To get a browser for the images, run: plotly_get_chrome"
)


def write_page(figure: go.Figure, path: Path) -> None:
    write_text(path, figure.to_html(CONFIG, include_plotlyjs="directory", div_id="figure"))


def write_images(images: Mapping[Path, go.Figure]) -> None:
    """All of them in one start of the browser, or none."""
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    jobs = [
        {
            "fig": figure,
            "path": path,
            "opts": {"format": path.suffix[1:], "scale": 1 + (path.suffix == ".png")},
        }
        for path, figure in images.items()
    ]
    try:
        kaleido.write_fig_from_object_sync(jobs, kopts={"mathjax": False}, cancel_on_error=True)
    except Exception as error:  # a browser that is found can fail in any number of ways
        why = (
            "was not found" if isinstance(error, ChromeNotFoundError) else f"failed ({type(error).__name__})"
        )
        print(NO_CHROME.format(why), file=sys.stderr)
        for path in images:
            path.unlink(missing_ok=True)
