"""One look for every figure.

Colours are Okabe and Ito's, then Tol's; symbols and dashes repeat them for greyscale.
"""

import html
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

BLUE, ORANGE, GREEN, PINK, SKY, AMBER = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
INK, GREY, PALE = "#222222", "#8C8C8C", "#E8E8E8"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, AMBER, INK, "#999933", "#882255")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross", "star")
DASHES = ("solid", "dash", "dot", "dashdot")
WIDTH, HEIGHT = 900, 480
EXPRESS_MARGIN = 60  # what plotly express leaves above a figure without a title
CONFIG = {"showSendToCloud": False, "displaylogo": False}

_AXIS = {
    "showline": True,
    "linecolor": INK,
    "ticks": "outside",
    "gridcolor": PALE,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10, "font": {"size": 14}},
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Helvetica, Arial, Liberation Sans, sans-serif", "size": 13, "color": INK},
        "colorway": COLOURS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
        "title": {
            "x": 0.015,
            "xanchor": "left",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 14},
            "font": {"size": 18},
        },
        "legend": {
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
        },
        "margin": {"l": 70, "r": 30, "t": 95, "b": 60},
        "annotationdefaults": {"showarrow": False},
    }
)


def plain(text: Any, longest: int = 90) -> str:
    """Users' text as a label. plotly would read its angle brackets as markup."""
    shown = " ".join(str(text).split())
    return html.escape(shown if len(shown) <= longest else shown[: longest - 1] + "…", quote=False)


def titled(figure: go.Figure, title: str, subtitle: str) -> go.Figure:
    """Any plotly figure in the common look."""
    below = {"text": plain(subtitle, 120), "font": {"size": 13, "color": "#555555"}}
    figure.layout.template = TEMPLATE
    figure.layout.margin.t = None if figure.layout.margin.t == EXPRESS_MARGIN else figure.layout.margin.t
    size = {"width": figure.layout.width or WIDTH, "height": figure.layout.height or HEIGHT}
    return figure.update_layout(title={"text": plain(title), "subtitle": below}, **size)


def express(draw: Callable[..., go.Figure], table: pd.DataFrame, **options: Any) -> go.Figure:
    """A plotly express figure whose labels are plain text, and whose panels bear only their value."""
    shown = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        shown[column] = table[column].map(plain)
    figure = draw(shown, template=TEMPLATE, **{"width": WIDTH, "height": HEIGHT} | options)
    figure.for_each_annotation(lambda note: note.update(text=note.text.partition("=")[2], font_size=14))
    return figure.update_layout(legend_title=None, margin_t=None)


def panels(
    titles: Sequence[str] = ("",), *, columns: int | None = None, height: int = HEIGHT, **options: Any
) -> go.Figure:
    columns = columns or len(titles)
    rows = -(-len(titles) // columns)
    options = {"horizontal_spacing": 0.22 / columns, "vertical_spacing": 110 / height} | options
    figure = make_subplots(rows, columns, subplot_titles=[plain(title) for title in titles], **options)
    figure.update_annotations(font_size=14)
    return figure.update_layout(template=TEMPLATE, width=WIDTH, height=height, showlegend=False)


def places(columns: int) -> Iterator[dict[str, Any]]:
    """Row and column of each panel in turn."""
    return ({"row": n // columns + 1, "col": n % columns + 1} for n in itertools.count())


def look(series: int) -> dict[str, Any]:
    colour = COLOURS[series % len(COLOURS)]
    return {
        "line": {"color": colour, "dash": DASHES[series % len(DASHES)], "width": 2},
        "marker": {"color": colour, "symbol": SYMBOLS[series % len(SYMBOLS)], "size": 7},
    }


def over_seeds(
    figure: go.Figure,
    table: pd.DataFrame,
    y: str,
    *,
    x: str = "topics",
    name: str = "",
    series: int = 0,
    **place: int,
) -> None:
    """Each run as a faint dot, and a line through their means."""
    dots = {"color": COLOURS[series], "size": 4, "opacity": 0.35}
    figure.add_scatter(
        x=table[x], y=table[y], mode="markers", marker=dots, name="one run", showlegend=False, **place
    )
    means = table.groupby(x)[y].mean()
    style = look(series)
    figure.add_scatter(
        x=means.index,
        y=means,
        mode="lines+markers",
        name=plain(name or "mean"),
        showlegend=bool(name),
        **style,
        **place,
    )


def level(figure: go.Figure, x: Iterable[float], y: float, name: str, dash: str = "solid") -> None:
    """A horizontal reference line that the legend names."""
    span = [min(x), max(x)]
    figure.add_scatter(
        x=span, y=[y, y], mode="lines", line={"color": "black", "dash": dash, "width": 1.5}, name=name
    )
    figure.update_layout(showlegend=True)


def log_axis(values: Iterable[float], most: int = 12) -> dict[str, Any]:
    """A logarithmic axis with ticks at those of the values that have room for a label."""
    distinct = np.unique(list(values))
    ticks, room = [distinct[-1]], np.log(distinct[-1] / distinct[0]) / most / 1.3
    for value in distinct[::-1]:
        if np.log(ticks[-1] / value) > room:
            ticks.append(value)
    return {"type": "log", "tickvals": ticks, "tickangle": 0}


def topics_axis(figure: go.Figure, table: pd.DataFrame, most: int = 12) -> go.Figure:
    return figure.update_xaxes(title="Number of topics, K", **log_axis(table["topics"], most))
