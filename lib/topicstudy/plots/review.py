"""Figures of the topic review."""

import pandas as pd
import plotly.graph_objects as go

from .style import BLUE, COLOURS, GREY, level, look, panels, plain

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


def precision(table: pd.DataFrame) -> go.Figure:
    """Each model's precision with its interval, in a panel for each task."""
    tasks = table.groupby("task", sort=False)
    titles = [task.capitalize() for task, _ in tasks]
    figure = panels(titles, height=230 + 45 * table["model"].nunique(), shared_yaxes=True)
    for column, (_, rows) in enumerate(tasks, start=1):
        bars = {"array": rows["high"] - rows["precision"], "arrayminus": rows["precision"] - rows["low"]}
        figure.add_scatter(
            x=rows["precision"],
            y=rows["model_name"].map(plain),
            error_x=bars,
            mode="markers",
            marker={"color": BLUE, "size": 10},
            name="precision",
            row=1,
            col=column,
        )
        chance = {"text": "chance", "font": {"color": GREY}}
        figure.add_vline(
            rows["chance"].iloc[0], line={"color": GREY, "dash": "dot"}, annotation=chance, col=column
        )
    figure.update_yaxes(range=[table["model"].nunique() - 0.5, -0.8])
    return figure.update_xaxes(title="Strangers found", tickformat=".0%", range=[-0.02, 1.02])


def precision_against_npmi(table: pd.DataFrame) -> go.Figure:
    figure = panels()
    for series, (name, rows) in enumerate(table.groupby("model_name")):
        hover = [plain(f"Topic {row.topic}: {row.keywords}") for row in rows.itertuples()]
        marker = look(series)["marker"] | {"size": 9, "opacity": 0.7}
        figure.add_scatter(
            x=rows["npmi"], y=rows["precision"], mode="markers", marker=marker, name=plain(name), text=hover
        )
    level(figure, table["npmi"].fillna(0), table["chance"].iloc[0], "chance", "dot")
    figure.update_yaxes(title="Strangers found", tickformat=".0%", range=[-0.05, 1.05])
    return figure.update_xaxes(title="NPMI")
