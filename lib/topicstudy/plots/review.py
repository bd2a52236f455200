"""Figures of the topic review."""

import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, COLOURS, panels, plain

_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")


def class_shares(table: pd.DataFrame) -> go.Figure:
    figure = panels(height=220 + 50 * table["model"].nunique())
    for series, (name, rows) in enumerate(table.groupby("class", sort=False)):
        marker = {
            "color": COLOURS[series % 6],
            "pattern": {"shape": _PATTERNS[series % 8], "fgcolor": "white", "fillmode": "overlay"},
        }
        figure.add_bar(
            x=100 * rows["share"], y=rows["model"], orientation="h", name=plain(name), marker=marker
        )
    models = table.drop_duplicates("model")
    figure.update_yaxes(
        tickvals=models["model"],
        ticktext=models["model_name"].map(plain),
        autorange="reversed",
        showgrid=False,
    )
    return figure.update_layout(
        barmode="stack", xaxis_title="% of the classed topics", showlegend=True, legend_traceorder="normal"
    )


def class_against_npmi(table: pd.DataFrame) -> go.Figure:
    figure = panels()
    for name in table.groupby("class")["npmi"].median().sort_values(ascending=False).index:
        rows = table[table["class"] == name]
        hover = [plain(f"{row.model_name}, topic {row.topic} {row.name}") for row in rows.itertuples()]
        figure.add_box(
            y=rows["npmi"],
            name=plain(name),
            boxpoints="all",
            pointpos=0,
            jitter=0.5,
            marker_color=BLUE,
            line_width=1,
            text=hover,
        )
    return figure.update_layout(xaxis={"title": "Class", "type": "category"}, yaxis_title="NPMI")
