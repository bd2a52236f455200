"""How far coders agree, and what they settle on."""

import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ..measures.intervals import CORRELATION, over_items
from ..models.model import TopicModel
from .sheets import AGREED, CODES, SHEET_WORDS, blank_sheet, model_id, model_name

UNSETTLED = "unsettled"
ALL_MODELS = "all models"
FIELDS = ["class", "name"]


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


def _estimate(rows: np.ndarray, compute: Callable[[np.ndarray], float]) -> tuple[float, float, float]:
    """The value and its jackknife interval, which allows for a disagreement that few topics could miss."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # 0 / 0 if there is one class
        value = compute(rows)
        if np.isnan(value):
            return value, value, value
        if len(rows) == 1:
            return value, *CORRELATION
        without = np.nan_to_num([compute(np.delete(rows, n, axis=0)) for n in range(len(rows))], nan=value)
    pseudo_values = value + (len(rows) - 1) * (without.mean() - without)
    used = rows.reshape(-1, rows.shape[-1]).sum(axis=0)
    chance = ((used / used.sum()) ** 2).sum()
    interval = over_items(pseudo_values, np.arange(len(rows)), step=1 / (1 - chance)).within(*CORRELATION)
    return value, interval.low, interval.high


def agreement(codes: pd.DataFrame, models: Sequence[TopicModel]) -> pd.DataFrame:
    """Kappa and alpha for each model and for all together, with 95% intervals over the topics.

    The value is NaN if only one class was used. ``coders`` is the most that any one model had, since
    file names cannot tell whether the coders of two models are the same people.
    """
    groups = [(model_name(model), codes[codes["model"] == model_id(model)]) for model in models]
    several = _ratings(codes).index.get_level_values("model").nunique() > 1
    results = []
    for name, own in [*groups, (ALL_MODELS, codes)] if several else groups:
        ratings = _ratings(own)
        if ratings.empty:
            continue
        coders = ratings.notna().groupby(level="model").any().sum(axis=1).max()
        numbers = pd.factorize(ratings.to_numpy().ravel())[0].reshape(ratings.shape)
        for measure, rows, compute in _measures(numbers):
            results.append((name, measure, coders, len(rows), *_estimate(rows, compute)))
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


def _votes(rows: pd.DataFrame, field: str) -> pd.Series:
    """Each answer's votes, most first. Letter case and spacing make no other answer."""
    answers = rows.loc[rows[field] != "", field]
    same = answers.groupby(answers.str.casefold().str.split().str.join(" ")).transform("first")
    return same.value_counts()


def _topics(codes: pd.DataFrame) -> Iterator[tuple[dict, pd.DataFrame, pd.DataFrame, int]]:
    """Each coded topic, the rows of ``agreed`` and of the coders, and how many coders its model has."""
    for model, of_model in codes.groupby("model"):
        coders = len(set(of_model["coder"]) - {AGREED})
        for topic, rows in of_model.groupby("topic"):
            about = {"model": model, "model_name": rows["model_name"].iloc[0], "topic": topic}
            yield about, rows[rows["coder"] == AGREED], rows[rows["coder"] != AGREED], coders


def _settle(agreed: pd.DataFrame, own: pd.DataFrame, coders: int, field: str) -> str:
    """What was agreed, or else what most of the model's coders chose. Silence is no assent."""
    votes = _votes(own, field)
    return next(iter([*_votes(agreed, field).index, *votes.index[votes > coders / 2]]), "")


def settled(codes: pd.DataFrame) -> pd.DataFrame:
    """Each coded topic's class and name, with everyone's notes."""
    rows = []
    for about, agreed, own, coders in _topics(codes):
        decided = {field: _settle(agreed, own, coders, field) for field in FIELDS}
        if not decided["class"] and own["class"].any():
            decided["class"] = UNSETTLED
        noted = pd.concat([own, agreed]).query("notes != ''")
        rows.append(about | decided | {"notes": "; ".join(noted["coder"] + ": " + noted["notes"])})
    return pd.DataFrame(rows, columns=["model", "model_name", "topic", *FIELDS, "notes"])


def _view(code: dict[str, str]) -> str:
    parts = (code["class"], code["name"] and f"“{code['name']}”", code["notes"] and f"({code['notes']})")
    return f"{code['coder']}: {' '.join(filter(None, parts))}"


def disagreements(codes: pd.DataFrame, models: Sequence[TopicModel]) -> pd.DataFrame:
    """A sheet of the topics whose class or name is open to dispute, with each coder's view and notes."""
    rows = []
    for about, agreed, own, coders in _topics(codes):
        answered = [field for field in FIELDS if own[field].any() and not agreed[field].any()]
        disputed = [f for f in answered if len(_votes(own, f)) > 1 or not _settle(agreed, own, coders, f)]
        if disputed:
            so_far = agreed[agreed[FIELDS].any(axis=1)].assign(notes="")
            views = "\n".join(map(_view, pd.concat([own, so_far]).to_dict("records")))
            rows.append(about | {"to_settle": " and ".join(disputed), "views": views})
    still_open = pd.DataFrame(rows, columns=["model", "model_name", "topic", "to_settle", "views"])
    sheet = still_open.merge(pd.concat(map(blank_sheet, models))).assign(coder=AGREED)
    return sheet[[*CODES.columns[:4], "to_settle", "views", *CODES.columns[4:]]]


def next_round(folder: Path) -> str:
    """A name for the sheet of disagreements that no earlier round's has, so that none replaces another."""
    taken = {path.stem.lower() for path in folder.glob("*")}
    stems = (f"disagreements-{n}" if n > 1 else "disagreements" for n in itertools.count(1))
    return next(f"{stem}.xlsx" for stem in stems if stem not in taken)


def coded_models(codes: pd.DataFrame) -> pd.DataFrame:
    """For each coded model: who coded it, what they saw, and how many topics they settled together."""
    rows = []
    for (model, name), own in codes.groupby(["model", "model_name"]):
        agreed, coded = own[own["coder"] == AGREED], own[own["coder"] != AGREED]
        coders = sorted(set(coded["coder"]))
        # A sheet that does not say is Excel's, or an older export. Either lists the topic's words.
        shown = coded["shown"].replace("", f"{SHEET_WORDS} words or more")
        answered = [own.loc[own[field] != "", "topic"].nunique() for field in FIELDS]
        discussed = agreed[FIELDS].any(axis=1).sum()
        rows.append(
            [
                model,
                name,
                len(coders),
                ", ".join(coders),
                ", or ".join(sorted(set(shown))),
                *answered,
                discussed,
            ]
        )
    columns = ["model", "model_name", "coders", "people", "shown", "classed", "named", "discussed"]
    return pd.DataFrame(rows, columns=columns)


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
