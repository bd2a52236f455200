"""Figures of the model comparison."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from scipy.cluster.hierarchy import leaves_list, linkage

from .style import PALE, express, log_axis, look, panels, plain

_RANKS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000]


def _interval(rows: pd.DataFrame) -> dict[str, Any]:
    return {
        "array": rows["high"] - rows["mean_rank"],
        "arrayminus": rows["mean_rank"] - rows["low"],
        "thickness": 1.2,
        "width": 3,
    }


def mean_ranks(table: pd.DataFrame) -> go.Figure:
    order = table.drop_duplicates("method").sort_values("mean_rank")["method"].map(plain).tolist()
    figure = express(
        px.scatter,
        table.assign(up=table["high"] - table["mean_rank"], down=table["mean_rank"] - table["low"]),
        x="mean_rank",
        y="method",
        error_x="up",
        error_x_minus="down",
        color="kind",
        symbol="kind",
        facet_col="collection" if table["collection"].nunique() > 1 else None,
        category_orders={"method": order},
        labels={"mean_rank": "Mean rank (lower is better)", "method": ""},
        height=23 * len(order) + 210,
    )
    figure.update_traces(marker_size=7, error_x={"thickness": 1.2, "width": 3}).update_yaxes(dtick=1)
    return figure.update_xaxes(showgrid=True, gridcolor=PALE, matches=None, **log_axis(_RANKS, 20))


def rank_distribution(table: pd.DataFrame) -> go.Figure:
    figure = panels(height=540)
    for series, (method, rows) in enumerate(table.groupby("method", sort=False)):
        style = look(series)
        style["marker"]["maxdisplayed"] = 8
        figure.add_scatter(x=rows["rank"], y=100 * rows["share"], mode="lines+markers", name=method, **style)
    figure.update_xaxes(title="Documents opened", **log_axis(_RANKS, 20))
    return figure.update_yaxes(title="% of questions answered", range=[0, 102]).update_layout(showlegend=True)


def perplexity_against_coherence(table: pd.DataFrame) -> go.Figure:
    figure = panels(height=520)
    for series, (name, rows) in enumerate(table.groupby("family", sort=False)):
        if rows["perplexity"].min() > 5 * table["unigram"].iloc[0]:  # it would squeeze all others into a line
            name = f"{name} (off the scale: {rows['perplexity'].min():.1e})"
            rows = rows.assign(perplexity=None)
        labels = rows["topics"].map("{:.0f}".format) if len(rows) > 1 else None
        style = {
            "marker": look(series)["marker"] | {"size": 11},
            "textposition": "middle right" if series else "middle left",
            "textfont_size": 11,
        }
        figure.add_scatter(
            x=rows["perplexity"], y=rows["npmi"], mode="markers+text", text=labels, name=name, **style
        )
    figure.add_vline(
        table["unigram"].iloc[0],
        line={"dash": "dot", "width": 1.5},
        name="word frequencies alone",
        showlegend=True,
    )
    return figure.update_layout(
        xaxis_title="Held-out perplexity (lower is better)", yaxis_title="Mean NPMI", showlegend=True
    )


def hdp_trace(table: pd.DataFrame) -> go.Figure:
    runs, labels = (
        table.assign(run="seed " + table["seed"].astype(str)),
        {"sweep": "Sweep", "topics": "Topics in use"},
    )
    figure = express(
        px.line, runs, x="sweep", y="topics", color="run", line_dash="run", labels=labels, height=420
    )
    return figure.update_yaxes(rangemode="tozero")


def correlations(table: pd.DataFrame) -> go.Figure:
    matrix = table.drop(columns=["topic", "name"]).to_numpy(copy=True)
    order = leaves_list(linkage(matrix, "average", optimal_ordering=True))
    np.fill_diagonal(matrix, np.nan)
    names = [plain(f"{topic} {table['name'][topic]}", 38) for topic in order]
    figure = panels(height=24 * len(table) + 180)
    colours = {"colorscale": "RdBu", "zmid": 0, "colorbar": {"title": "Correlation", "thickness": 14}}
    figure.add_heatmap(
        z=matrix[np.ix_(order, order)], x=list(map(str, order)), y=names, xgap=1, ygap=1, **colours
    )
    figure.update_xaxes(type="category", title="Topic", dtick=1)
    return figure.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)


def stop_words(table: pd.DataFrame) -> go.Figure:
    collections = table["collection"].unique()
    figure = panels(list(collections) if len(collections) > 1 else [""])
    for column, collection in enumerate(collections, 1):
        for series, (method, rows) in enumerate(
            table[table["collection"] == collection].groupby("method", sort=False)
        ):
            x = np.arange(len(rows)) + 0.05 * (series - 1)
            style = look(series) | {"name": method, "showlegend": column == 1}
            figure.add_scatter(x=x, y=rows["mean_rank"], error_y=_interval(rows), row=1, col=column, **style)
    figure.update_xaxes(
        title="Stop words removed",
        tickvals=[0, 1, 2],
        ticktext=table["stop_words"].unique(),
        range=[-0.3, 2.3],
    )
    return figure.update_yaxes(rangemode="tozero").update_layout(
        yaxis_title="Mean rank (lower is better)", showlegend=True
    )
