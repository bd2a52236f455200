"""Controls for exploring finished results in JupyterLab."""

import html
import json
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import pandas as pd
import plotly.graph_objects as go
from IPython.display import HTML

from .plots.style import CONFIG
from .studies.report import table_html


def _output(title: str, result: go.Figure | pd.DataFrame) -> dict[str, Any]:
    if isinstance(result, go.Figure):
        data = {"application/vnd.plotly.v1+json": json.loads(result.to_json()) | {"config": CONFIG}}
    else:
        data = {"text/html": table_html(title, list(result), result.to_numpy().tolist(), len(result))}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def explore(view: Callable[..., dict[str, Any]], **choices: Sequence[Any] | str) -> ipywidgets.Widget:
    """A slider for each list and a box for each string.

    ``view`` turns their values into titled tables and figures.

    Results are assigned to the output rather than captured, which papermill would have to wait for.
    """
    common = {"continuous_update": False, "style": {"description_width": "9em"}, "layout": {"width": "36em"}}
    controls = {
        name: (
            ipywidgets.Text(choice, description=name, **common)
            if isinstance(choice, str)
            else ipywidgets.SelectionSlider(options=list(choice), description=name, **common)
        )
        for name, choice in choices.items()
    }
    output = ipywidgets.Output()

    def update(_: Any = None) -> None:
        results = view(**{name: control.value for name, control in controls.items()})
        output.outputs = tuple(_output(title, result) for title, result in results.items())

    for control in controls.values():
        control.observe(update, "value")
    update()
    return ipywidgets.VBox([*controls.values(), output])


def framed(page: str) -> HTML:
    """A whole page inside a notebook, with its styles and keys kept to itself."""
    return HTML(
        f'<div><iframe srcdoc="{html.escape(page)}" style="width: 100%; height: 820px; border: 1px solid'
        ' #ccc"></iframe></div>'
    )
