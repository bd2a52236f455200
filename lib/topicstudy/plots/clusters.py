"""Figures of the BERTopic study."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from .style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    SKY,
    SYMBOLS,
    express,
    level,
    log_axis,
    look,
    panels,
    places,
    plain,
)

_MEASURES = {
    "dbcv": "DBCV",
    "topics": "Topics",
    "outliers": "Outlier share",
    "npmi": "NPMI",
    "stability": "Stability",
    "ami": "AMI with the labels",
}
_NAMED_TOPICS = 40  # on a map
_BARE = {"showticklabels": False, "ticks": "", "showgrid": False, "mirror": True, "linecolor": GREY}


def _paths(*corners: Any) -> np.ndarray:
    """Many short lines as one trace."""
    return np.column_stack([*corners, np.full(len(corners[0]), np.nan)]).ravel()


def spanning_tree(table: pd.DataFrame) -> go.Figure:
    figure, long = panels(height=560), table["reachability"] > table["reachability"].quantile(0.9)
    for rows, name, series in (
        (table[~long], "edge of the tree", 0),
        (table[long], "the longest tenth of the edges", 1),
    ):
        x, y = _paths(rows["x"], rows["to_x"]), _paths(rows["y"], rows["to_y"])
        figure.add_scatter(x=x, y=y, mode="lines", line=look(series)["line"], name=name)
    x, y = np.r_[table["x"], table["to_x"]], np.r_[table["y"], table["to_y"]]
    figure.add_scatter(x=x, y=y, mode="markers", marker={"color": INK, "size": 5}, name="document")
    turn = np.linspace(0, 2 * np.pi, 80)
    for number, row in enumerate(
        table.sort_values("core").iloc[[0, len(table) // 2, len(table) * 9 // 10]].itertuples()
    ):
        x, y = row.to_x + row.core * np.cos(turn), row.to_y + row.core * np.sin(turn)
        figure.add_scatter(
            x=x,
            y=y,
            mode="lines",
            line={"color": GREY, "width": 1},
            name="core distance",
            showlegend=number == 0,
        )
    return figure.update_xaxes(_BARE).update_yaxes(_BARE, scaleanchor="x").update_layout(showlegend=True)


def dendrogram(table: pd.DataFrame) -> go.Figure:
    x = _paths(table["left"], table["left"], table["right"], table["right"])
    y = _paths(table["left_from"], table["distance"], table["distance"], table["right_from"])
    figure = panels().add_scatter(
        x=x, y=y, mode="lines", line={"color": BLUE, "width": 1.2}, showlegend=False
    )
    level(figure, [0, len(table) + 1], table["cut"].iloc[0], "a flat cut, as DBSCAN makes it", "dash")
    figure.update_xaxes(title="Documents", showticklabels=False, ticks="")
    return figure.update_yaxes(title="Mutual reachability distance", rangemode="tozero")


def condensed_tree(table: pd.DataFrame) -> go.Figure:
    figure, births = panels(), table.drop_duplicates("cluster")
    for selected, rows in table.groupby("selected"):
        figure.add_bar(
            x=rows["centre"],
            y=rows["to"] - rows["from"],
            base=rows["from"],
            width=0.85 * rows["documents"],
            marker={"color": BLUE if selected else "#CFCFCF", "line_width": 0},
            name="selected cluster" if selected else "not selected",
        )
    x, y = _paths(births["parent_centre"], births["centre"]), _paths(births["from"], births["from"])
    figure.add_scatter(x=x, y=y, mode="lines", line={"color": INK, "width": 1}, showlegend=False)
    figure.update_xaxes(title="Documents (the width of a branch)", showticklabels=False, ticks="")
    return figure.update_yaxes(title="Density, 1 / distance", autorange="reversed").update_layout(
        showlegend=True, barmode="overlay"
    )


def c_tf_idf(table: pd.DataFrame) -> go.Figure:
    titles = {
        "share": "Share of the cluster's words",
        "rarity": "× rarity in the corpus",
        "weight": "= c-TF-IDF",
    }
    factors = table.rename(columns=titles).melt("word")
    figure = express(
        px.bar, factors, x="value", y="word", facet_col="variable", facet_col_spacing=0.05, height=380
    )
    figure.update_yaxes(title=None, type="category", autorange="reversed", showgrid=False)
    return figure.update_xaxes(title=None, matches=None, nticks=4)


def maps(table: pd.DataFrame) -> go.Figure:
    common = table["group"].value_counts().index[:20]
    shown = table.assign(
        group=table["group"].where(table["group"].isin(common), "(other)").str[:26],
        panel="n_neighbors = " + table["n_neighbors"].astype(str),
    ).sort_values(["n_neighbors", "group"])
    marks = {
        "color": "group",
        "symbol": "group",
        "symbol_sequence": SYMBOLS,
        "hover_name": "id",
        "opacity": 0.75,
    }
    panes = {"facet_col": "panel", "facet_col_wrap": 3, "height": 740, "render_mode": "svg"}
    figure = express(px.scatter, shown, x="x", y="y", **marks, **panes).update_traces(marker_size=3.5)
    figure.update_layout(showlegend=len(common) > 1, legend_itemsizing="constant", margin_l=30)
    return figure.update_xaxes(_BARE, title=None, matches=None).update_yaxes(_BARE, title=None, matches=None)


def grid(table: pd.DataFrame) -> go.Figure:
    measures = {name: title for name, title in _MEASURES.items() if table[name].notna().any()}
    figure = panels(list(measures.values()), columns=3, height=640)
    cells = table.set_index(["min_cluster_size", "min_samples"])
    y, x = np.argwhere(cells["chosen"].unstack().to_numpy())[0]
    frame = {
        "x0": x - 0.5,
        "x1": x + 0.5,
        "y0": y - 0.5,
        "y1": y + 0.5,
        "line": {"color": ORANGE, "width": 3},
    }
    tiles = {
        "texttemplate": "%{text}",
        "colorscale": ["white", SKY],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    for name, place in zip(measures, places(3), strict=False):
        wide = cells[name].where(cells["ineligible"] == "").unstack()
        text = wide.map(("{:.0f}" if name == "topics" else "{:.2f}").format).replace("nan", "–")
        figure.add_heatmap(z=wide, text=text, name=name, **tiles, **place)
        figure.add_shape(type="rect", fillcolor="rgba(0,0,0,0)", opacity=1, **frame, **place)
    axis = {"showline": False, "ticks": "", "showgrid": False}
    figure.update_xaxes(axis, title="min_samples", tickvals=list(range(wide.shape[1])), ticktext=wide.columns)
    figure.update_yaxes(axis, tickvals=list(range(len(wide))), ticktext=wide.index)
    return figure.update_yaxes(title="min_cluster_size", col=1)


def scores(table: pd.DataFrame) -> go.Figure:
    measures = ["dbcv", "ami" if table["ami"].notna().any() else "outliers"]
    values = (
        table[table["topics"] > 1].melt(["solution", "topics"], measures).replace({"variable": _MEASURES})
    )
    figure = express(
        px.scatter,
        values,
        x="topics",
        y="value",
        color="solution",
        facet_col="variable",
        facet_col_spacing=0.07,
    )
    runs, *marked = values["solution"].map(plain).unique()
    figure.update_traces(marker={"color": GREY, "size": 4, "opacity": 0.4}, selector={"name": runs})
    for number, name in enumerate(marked):  # open marks of different sizes stay visible when they coincide
        ring = {"symbol": f"{SYMBOLS[number]}-open", "size": 11 + 5 * number, "line_width": 2}
        figure.update_traces(marker=ring, selector={"name": name})
    figure.update_yaxes(title=None, matches=None, showticklabels=True)
    return figure.update_xaxes(title="Topics", **log_axis([2, 5, 10, 20, 50, 100, 200, 500]))


def document_map(table: pd.DataFrame) -> go.Figure:
    outliers = f"outliers ({(table['topic'] < 0).mean():.0%})"
    legend = (table["topic"].astype(str) + " " + table["name"].str[:32]).where(table["topic"] >= 0, outliers)
    shown = table.assign(legend=legend.where(table["topic"] < _NAMED_TOPICS, "smaller topics")).sort_values(
        "topic"
    )
    marks = {"color": "legend", "symbol": "legend", "symbol_sequence": SYMBOLS, "opacity": 0.75}
    hover = {"hover_name": "id", "hover_data": {"x": False, "y": False, "legend": False, "name": True}}
    height = max(620, 150 + 20 * shown["legend"].nunique())
    figure = express(px.scatter, shown, x="x", y="y", height=height, render_mode="svg", **marks, **hover)
    figure.update_traces(
        marker={"color": "#C8C8C8", "size": 4, "symbol": "circle"}, selector={"name": outliers}
    )
    centres = table[table["topic"].between(0, _NAMED_TOPICS - 1)].groupby("topic")[["x", "y"]].median()
    for topic, x, y in centres.itertuples():
        figure.add_annotation(x=x, y=y, text=f"<b>{topic}</b>", yshift=12, bgcolor="rgba(255,255,255,0.75)")
    figure.update_legends(
        orientation="v", x=1.01, xanchor="left", y=1, yref="paper", yanchor="top", font_size=12
    )
    return (
        figure.update_xaxes(_BARE, title=None)
        .update_yaxes(_BARE, title=None)
        .update_layout(margin={"l": 20, "b": 20})
    )
