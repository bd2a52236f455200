"""Controls for exploring finished results in JupyterLab."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any

import ipywidgets
import pandas as pd
import plotly.graph_objects as go
from IPython.display import HTML

from .plots.style import CONFIG
from .report.pages import item_html
from .report.tables import for_people
from .report.wording import section_wording


def _output(title: str, result: go.Figure | pd.DataFrame) -> dict[str, Any]:
    if isinstance(result, go.Figure):
        data = {"application/vnd.plotly.v1+json": json.loads(result.to_json()) | {"config": CONFIG}}
    else:
        shown = for_people(result, section_wording("")["columns"])
        data = {"text/html": item_html({"kind": "table", "title": title} | shown)}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def explore(
    view: Callable[..., dict[str, Any]], start: Mapping[str, Any] | None = None, **choices: Any
) -> ipywidgets.Widget:
    """A slider for each list and a box for each string.

    view: turns their values into titled tables and figures.
    start: the values to open on. A choice may also be a function from the other controls' values to a list.
    """
    common = {"continuous_update": False, "style": {"description_width": "9em"}, "layout": {"width": "36em"}}
    controls: dict[str, ipywidgets.Widget] = {}

    def options_of(choice: Callable[..., Sequence[Any]] | Sequence[Any]) -> tuple[Any, ...]:
        return tuple(
            choice(*(controls[n].value for n in signature(choice).parameters)) if callable(choice) else choice
        )

    for name, choice in choices.items():
        if isinstance(choice, str):
            controls[name] = ipywidgets.Text(choice, description=name, **common)
        else:
            options = options_of(choice)
            first = (start or {}).get(name)
            value = first if first in options else options[0]
            controls[name] = ipywidgets.SelectionSlider(
                options=options, value=value, description=name, **common
            )
    output = ipywidgets.Output()

    def update(_: Any = None) -> None:
        for name, choice in choices.items():
            if callable(choice) and controls[name].options != options_of(choice):
                controls[name].options = options_of(choice)
        # Results are assigned to the output rather than captured, which papermill would have to wait for.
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
