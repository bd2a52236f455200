"""How far coders agree, and what they settle on."""

import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from ..models.model import TopicModel
from .sheets import AGREED, blank_sheet, model_id, model_name

UNSETTLED = "unsettled"
ROUNDS = 1000


def _ratings(codes: pd.DataFrame) -> pd.DataFrame:
    """Topics × coders, for the topics that at least two coders classed."""
    own = codes[(codes["coder"] != AGREED) & (codes["class"] != "")]
    return (
        own.pivot(index=["model", "topic"], columns="coder", values="class")
        .dropna(thresh=2)
        .dropna(axis=1, how="all")
    )


def _measures(numbers: np.ndarray) -> Iterator[tuple[str, np.ndarray, Callable[[np.ndarray], float]]]:
    """Each measure with the rows that it applies to. Kappa needs every coder's class; alpha does not."""
    from krippendorff import alpha
    from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

    one_hot = numbers[:, :, None] == np.arange(max(numbers.max() + 1, 2))
    complete = one_hot[(numbers >= 0).all(axis=1)].astype(int)
    if numbers.shape[1] == 2:
        yield (
            "Cohen's kappa",
            complete,
            lambda rows: cohens_kappa(rows[:, 0].T @ rows[:, 1], return_results=False),
        )
    elif len(complete):
        yield "Fleiss's kappa", complete.sum(axis=1), fleiss_kappa
    yield (
        "Krippendorff's alpha",
        one_hot.sum(axis=1),
        lambda rows: alpha(value_counts=rows, level_of_measurement="nominal"),
    )


def agreement(codes: pd.DataFrame, models: Sequence[TopicModel]) -> pd.DataFrame:
    """For each model and for all together, with 95% intervals from resampling topics.

    NaN if only one class was used.
    """
    groups = [(model_name(model), codes[codes["model"] == model_id(model)]) for model in models]
    results = []
    for name, own in [*groups, ("all models", codes)] if codes["model"].nunique() > 1 else groups:
        ratings = _ratings(own)
        if ratings.empty:
            continue
        numbers = pd.factorize(ratings.to_numpy().ravel())[0].reshape(ratings.shape)
        for measure, rows, compute in _measures(numbers):
            samples = np.random.default_rng(0).integers(len(rows), size=(ROUNDS, len(rows)))
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                interval = np.nanquantile([compute(rows[sample]) for sample in samples], [0.025, 0.975])
                results.append((name, measure, ratings.shape[1], len(rows), compute(rows), *interval))
    return pd.DataFrame(results, columns=["model", "measure", "coders", "topics", "value", "low", "high"])


def confusion(codes: pd.DataFrame) -> pd.DataFrame:
    """How often the first of two coders, by name, chose the row's class and the second the column's."""
    ratings = _ratings(codes)
    pairs = pd.concat(
        ratings[[a, b]].set_axis(["class", "other"], axis=1) for a, b in itertools.combinations(ratings, 2)
    )
    return (
        pd.crosstab(pairs["class"].to_numpy(), pairs["other"].to_numpy())
        .rename_axis(index="class", columns=None)
        .reset_index()
    )


def _settle(rows: pd.DataFrame, column: str, otherwise: str) -> str:
    """What was agreed, or else what more than half of those who answered chose."""
    rows = rows[rows[column] != ""]
    answers = (rows[rows["coder"] == AGREED] if (rows["coder"] == AGREED).any() else rows)[column]
    if answers.empty:
        return ""
    votes = answers.groupby(answers.str.casefold()).transform("size")
    return answers[votes.idxmax()] if votes.max() > len(answers) / 2 else otherwise


def settled(codes: pd.DataFrame) -> pd.DataFrame:
    """Each coded topic's class and name."""
    topics = codes.groupby(["model", "model_name", "topic"])
    rows = [(*key, _settle(own, "class", UNSETTLED), _settle(own, "name", "")) for key, own in topics]
    return pd.DataFrame(rows, columns=["model", "model_name", "topic", "class", "name"])


def disagreements(codes: pd.DataFrame, models: Sequence[TopicModel]) -> pd.DataFrame:
    """A sheet of the topics whose class or name is still in dispute, with each coder's view in the notes."""
    views = {}
    for key, own in codes.groupby(["model", "topic"]):
        differ = any(
            own[column][own[column] != ""].str.casefold().nunique() > 1 for column in ("class", "name")
        )
        if differ and not ((own["coder"] == AGREED) & (own["class"] + own["name"] != "")).any():
            views[key] = "; ".join(
                f"{row['coder']}: {row['class']}, “{row['name']}”" for row in own.to_dict("records")
            )
    sheet = pd.concat(map(blank_sheet, models))
    notes = [views.get(key, "") for key in zip(sheet["model"], sheet["topic"], strict=True)]
    sheet = sheet.assign(notes=notes, coder=AGREED)
    return sheet[sheet["notes"] != ""].sort_values(["model_name", "topic"])


def class_shares(final: pd.DataFrame, models: Sequence[TopicModel]) -> pd.DataFrame:
    """The share of each class among each model's classed topics."""
    parts = []
    for model in sorted(models, key=lambda model: (model.kind, model.topics)):
        counts = final.loc[
            (final["model"] == model_id(model)) & (final["class"] != ""), "class"
        ].value_counts()
        about = {
            "model": model_id(model),
            "model_name": model_name(model),
            "class": counts.index,
            "topics": counts.to_numpy(),
        }
        parts.append(pd.DataFrame(about | {"share": counts.to_numpy() / counts.sum()}))
    return pd.concat(parts, ignore_index=True)
