"""Trends with their bands, and forest plots of differences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from .style import BLUE, GREY, INK, ORANGE, TEMPLATE, WIDTH, panels, places, plain

MOST_PANELS, MOST_ROWS, MOST_COMPARISONS, COLUMNS = 24, 30, 12, 4
LOOKS = {  # for each grade of evidence: its words in the legend, its colour and its symbol
    "clear": ("clear after correction", ORANGE, "square"),
    "weak": ("only before correction", BLUE, "circle"),
    "none": ("cannot tell", GREY, "circle-open"),
    "too few": ("too few clusters", INK, "x-thin-open"),
}


def _strongest(rows: pd.DataFrame, by: str, most: int) -> pd.DataFrame:
    """The findings first, and then the largest of the other estimates."""
    order = np.lexsort(
        [-rows["estimate"].abs(), rows["p_adjusted"].where(rows["evidence"] != "none").fillna(1)]
    )
    return rows[rows[by].isin(rows[by].iloc[order].unique()[:most])]


def trends(curves: pd.DataFrame, slopes: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """A panel for each topic, from the steepest rise to the steepest fall. Both tables are of one column."""
    slopes = _strongest(slopes, "topic", MOST_PANELS).sort_values("estimate", ascending=False)
    lines = -(-len(slopes) // COLUMNS)
    height = 170 + 150 * lines
    titles = [f"{topic} {names[topic]}" for topic in slopes["topic"]]
    titles = [title if len(title) <= 30 else f"{title[:29]}…" for title in titles]
    spacing = {"vertical_spacing": 62 / (height - 170), "horizontal_spacing": 0.055}
    figure = panels(titles, columns=COLUMNS, height=height, **spacing)
    first = ~slopes["evidence"].duplicated()
    for slope, in_legend, place in zip(slopes.itertuples(), first, places(COLUMNS), strict=False):
        curve, (words, colour, _) = curves[curves["topic"] == slope.topic], LOOKS[slope.evidence]
        around = {
            "x": np.r_[curve["value"], curve["value"][::-1]],
            "y": np.r_[curve["high"], curve["low"][::-1]],
        }
        band = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "mode": "none", "hoverinfo": "skip"}
        figure.add_scatter(**around, **band, showlegend=False, **place)
        dots = {"color": INK, "size": 2.5, "opacity": 0.5}
        seen = {"x": curve["value"], "y": curve["observed"], "name": "observed", "showlegend": False}
        figure.add_scatter(**seen, mode="markers", marker=dots, **place)
        line = {"color": colour, "width": 3 if slope.evidence == "clear" else 1.5}
        figure.add_scatter(
            x=curve["value"],
            y=curve["share"],
            line=line,
            mode="lines",
            name=words,
            showlegend=in_legend,
            **place,
        )
    figure.update_annotations(font_size=13).update_xaxes(nticks=5)
    return figure.update_yaxes(tickformat=".1~%", rangemode="tozero", nticks=5).update_layout(showlegend=True)


def forest(table: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Each topic's estimate and interval in points, for one column. A slope is drawn for its whole range."""
    rows = _strongest(_strongest(table, "term", MOST_COMPARISONS), "topic", MOST_ROWS)
    points = 100 * (rows["end"] - rows["start"]).fillna(1)
    rows = rows.assign(
        points=points * rows["estimate"],
        above=points * (rows["high"] - rows["estimate"]),
        below=points * (rows["estimate"] - rows["low"]),
        name=[plain(f"{topic} {names[topic]}", 36) for topic in rows["topic"]],
        evidence=[LOOKS[grade][0] for grade in rows["evidence"]],
    )
    terms = list(rows["term"].unique())
    figure = px.scatter(
        rows,
        x="points",
        y="name",
        error_x="above",
        error_x_minus="below",
        color="evidence",
        symbol="evidence",
        color_discrete_map={words: colour for words, colour, _ in LOOKS.values()},
        symbol_map={words: symbol for words, _, symbol in LOOKS.values()},
        facet_col=[str(terms.index(term)) for term in rows["term"]],
        facet_col_wrap=COLUMNS,
        facet_row_spacing=0.03,
        category_orders={"name": rows.sort_values("points", ascending=False)["name"].unique().tolist()},
        template=TEMPLATE,
        width=WIDTH,
        height=190 + (50 + 18 * rows["topic"].nunique()) * -(-len(terms) // COLUMNS),
    )
    groups = rows.drop_duplicates("term")["group"].tolist()
    titles = [plain(group, 20) for group in groups] if len(terms) > 1 else [plain(terms[0])]
    figure.for_each_annotation(lambda title: title.update(text=titles[int(title.text.rpartition("=")[2])]))
    figure.update_traces(
        error_x={"width": 0, "thickness": 1.5}, hovertemplate="%{y}: %{x:+.1f} points<extra></extra>"
    )
    figure.update_yaxes(title=None, dtick=1, type="category").update_xaxes(
        zeroline=True, zerolinecolor=INK, title=None, showticklabels=True
    )
    return figure.update_layout(legend_title=None, xaxis_title="Percentage points")
