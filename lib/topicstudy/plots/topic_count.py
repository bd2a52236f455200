"""Figures of the topic-count study."""

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from ..measures.matching import REPLICATES
from .style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SKY,
    express,
    level,
    over_seeds,
    panels,
    places,
    plain,
    topics_axis,
)


def perplexity(table: pd.DataFrame) -> go.Figure:
    figure = panels()
    over_seeds(figure, table, "perplexity", name="LDA")
    level(figure, table["topics"], table["unigram"].iloc[0], "word frequencies alone")
    return topics_axis(figure, table).update_yaxes(title="Held-out perplexity (lower is better)")


def f1(table: pd.DataFrame) -> go.Figure:
    figure, runs, scores = (
        panels(),
        table[table["features"] == "topics"],
        table.groupby("features")["f1"].first(),
    )
    over_seeds(figure, runs, "f1", name="topic shares (mean and single runs)")
    level(figure, runs["topics"], scores["bag-of-words"], "bag-of-words")
    level(figure, runs["topics"], scores["TF-IDF"], "TF-IDF", "dash")
    return topics_axis(figure, runs).update_yaxes(title="Macro F1")


def violins(table: pd.DataFrame) -> go.Figure:
    figure = panels(height=520)
    box = {"visible": True, "width": 0.2, "fillcolor": "white", "line": {"color": INK, "width": 1}}
    counts = sorted(table["topics"].unique())
    for position, count in enumerate(counts):
        values = table.loc[table["topics"] == count, "npmi"].dropna()
        shape = {
            "points": False,
            "spanmode": "hard",
            "width": 0.85,
            "line": {"color": BLUE, "width": 1},
            "fillcolor": "#B9D9EE",
        }
        figure.add_violin(x0=position, y=values, name=f"K={count}", box=box, showlegend=False, **shape)
    level(
        figure,
        [-0.5, len(counts) - 0.5],
        table["baseline"].iloc[0],
        "baseline: mean of topics after one sweep",
    )
    if "null_95" in table:
        null = table.groupby("topics")["null_95"].first()
        marker = {"symbol": "diamond", "color": ORANGE, "size": 7}
        figure.add_scatter(
            x=list(range(len(null))),
            y=null,
            mode="markers",
            marker=marker,
            name="95th percentile of this K's own null",
        )
    figure.update_xaxes(title="Number of topics, K", tickvals=list(range(len(counts))), ticktext=counts)
    return figure.update_yaxes(title="NPMI of a topic's top ten words")


def above_baseline(table: pd.DataFrame) -> go.Figure:
    figure = panels(["Count", "Percentage"])
    table = table.assign(own_percent=100 * table["above_own_null"] / table["topics"])
    over_seeds(figure, table, "count", name="above the baseline", row=1, col=1)
    over_seeds(figure, table, "above_own_null", name="above 95% of this K's own null", series=1, row=1, col=1)
    over_seeds(figure, table, "percent", row=1, col=2)
    over_seeds(figure, table, "own_percent", series=1, row=1, col=2)
    figure.update_layout(
        yaxis={"title": "Topics", "rangemode": "tozero"}, yaxis2={"title": "% of topics", "range": [0, 104]}
    )
    return topics_axis(figure, table, 7).update_layout(showlegend=True)


def reference_effect(table: pd.DataFrame) -> go.Figure:
    figure = panels()
    for series, (name, rows) in enumerate(table.groupby("reference", sort=False)):
        over_seeds(figure, rows, "percent", name=str(name), series=series)
    figure.update_yaxes(title="% of topics above the baseline", range=[0, 104])
    return topics_axis(figure, table).update_layout(showlegend=True)


def criteria(table: pd.DataFrame) -> go.Figure:
    names = {"Griffiths": "high", "Deveaud": "high", "diversity": "high", "Cao": "low", "Arun": "low"}
    figure = panels(
        [f"{name.capitalize()} ({good} is good)" for name, good in names.items()], columns=3, height=620
    )
    for name, place in zip(names, places(3), strict=False):
        over_seeds(figure, table, name, **place)
    return topics_axis(figure, table, 5)


def convergence(table: pd.DataFrame) -> go.Figure:
    runs = table.assign(K="K=" + table["topics"].astype(str))
    labels = {"sweep": "Sweep", "log_likelihood": "log p(w, z) per token"}
    style = {"color": "K", "line_dash": "K", "line_group": "seed", "labels": labels}
    return express(px.line, runs, x="sweep", y="log_likelihood", **style).update_traces(line_width=1)


def stability(table: pd.DataFrame) -> go.Figure:
    titles = {
        "agreement": "Agreement (mean cosine)",
        "support": "Support: agreement" + " × gain" * (not table["support"].equals(table["agreement"])),
        "dependable": "Dependable topics",
    }
    figure = panels(list(titles.values()), height=420)
    for column, name in enumerate(titles, 1):
        over_seeds(figure, table, name, row=1, col=column)
    advised = table.loc[table["advised"], "topics"]
    figure.add_vrect(
        advised.min() / 1.05, advised.max() * 1.05, fillcolor=SKY, opacity=0.2, line_width=0, layer="below"
    )
    return topics_axis(figure, table, 5).update_yaxes(rangemode="tozero")


def two_teams(table: pd.DataFrame) -> go.Figure:
    """Each method's topics, ordered by how alike their partners are."""
    ranked = table.assign(rank=table.groupby("method").cumcount() + 1)
    labels = {"rank": "Our topics, the best matched first", "cosine": "Cosine with the second team's topic"}
    style = {"color": "method", "symbol": "method", "hover_data": ["topic", "keywords", "partner"]}
    figure = express(px.line, ranked, x="rank", y="cosine", labels=labels, height=420, **style)
    level(figure, ranked["rank"], REPLICATES, "replicates from here", "dot")
    whole_steps = -(-ranked["rank"].max() // 12)
    return figure.update_yaxes(range=[-0.03, 1.04]).update_xaxes(dtick=whole_steps)


def flow(table: pd.DataFrame) -> go.Figure:
    """A column of topics for each K, each joined to its parent in the column before."""
    columns = [rows for _, rows in table.groupby("topics")]
    tallest = max(map(len, columns))
    figure = panels(height=max(17 * tallest, 200) + 190)
    height: dict[tuple[int, int], float] = {}
    fates = {
        "persists": (BLUE, "solid", "circle"),
        "splits off": (ORANGE, "dash", "diamond"),
        "appears": (GREEN, "dot", "square"),
    }
    points = []
    for x, rows in enumerate(columns):
        rows = rows.assign(above=[height.get((x - 1, parent), 0) for parent in rows["parent"]])
        for rank, row in enumerate(
            rows.sort_values(["above", "cosine"], ascending=[True, False]).itertuples()
        ):
            y = height[x, row.topic] = (rank + 0.5) / len(rows)
            points.append((x, y, row.fate, plain(f"{row.topic} {row.name}", 30)))
            if row.fate in fates:
                line = {"color": fates[row.fate][0], "dash": fates[row.fate][1], "width": 1.1}
                figure.add_scatter(
                    x=[x - 0.36, x],
                    y=[row.above, y],
                    mode="lines",
                    line=line,
                    showlegend=False,
                    hoverinfo="skip",
                )
    for fate, rows in pd.DataFrame(points, columns=["x", "y", "fate", "label"]).groupby("fate"):
        colour, _, symbol = fates.get(str(fate), (GREY, "", "circle"))
        marker, text = (
            {"color": colour, "symbol": symbol, "size": 8},
            {"text": rows["label"], "textposition": "middle right"},
        )
        figure.add_scatter(
            x=rows["x"],
            y=rows["y"],
            mode="markers+text",
            marker=marker,
            name=fate,
            showlegend=fate in fates,
            textfont_size=11.5,
            **text,
        )
    ticks = {
        "tickvals": np.arange(len(columns)) + 0.25,
        "ticktext": [f"K={len(rows)}" for rows in columns],
        "ticks": "",
    }
    figure.update_xaxes(range=[-0.05, len(columns) - 0.25], side="top", showline=False, **ticks)
    return figure.update_yaxes(visible=False, range=[1, 0]).update_layout(
        showlegend=True, margin={"l": 20, "r": 10, "b": 40}
    )
