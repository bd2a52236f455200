"""Figures of the model comparison."""

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from scipy.cluster.hierarchy import leaves_list, linkage

from .style import PALE, express, log_axis, look, panels, plain

_RANKS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000]
_LABELS = {"mean_rank": "Mean rank (lower is better)", "method": "", "stop_words": "Stop words removed"}


def _with_intervals(table: pd.DataFrame, axis: str, series: str, **options: object) -> go.Figure:
    """Mean ranks along ``axis``, with a panel for each collection."""
    bars = table.assign(up=table["high"] - table["mean_rank"], down=table["mean_rank"] - table["low"])
    options |= {axis: "mean_rank", f"error_{axis}": "up", f"error_{axis}_minus": "down"}
    panel = "collection" if table["collection"].nunique() > 1 else None
    figure = express(
        px.scatter, bars, color=series, symbol=series, facet_col=panel, labels=_LABELS, **options
    )
    return figure.update_traces({f"error_{axis}": {"thickness": 1.2, "width": 3}}, marker_size=7)


def mean_ranks(table: pd.DataFrame) -> go.Figure:
    order = table.drop_duplicates("method").sort_values("mean_rank")["method"].map(plain).tolist()
    rows = {"y": "method", "category_orders": {"method": order}, "height": 23 * len(order) + 210}
    figure = _with_intervals(table, "x", "kind", **rows).update_yaxes(dtick=1)
    return figure.update_xaxes(showgrid=True, gridcolor=PALE, matches=None, **log_axis(_RANKS, 20))


def stop_words(table: pd.DataFrame) -> go.Figure:
    figure = _with_intervals(table, "y", "method", x="stop_words", facet_col_spacing=0.08)
    figure.update_yaxes(rangemode="tozero", matches=None, showticklabels=True)
    return figure.update_layout(scattermode="group", scattergap=0.7)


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
