"""Scores of the intrusion tests: how often people found the stranger."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError
from ..measures.intervals import Estimate
from .returned import item_number, merge_rows, read_sheets
from .sheets import CHOICES

ANSWER = ["test", "question", "coder", "task", "model", "model_name", "topic", "stranger", "choice"]
SCORE = ["questions", "coders", "answers", "precision", "low", "high", "chance"]


def read_answers(folder: Path) -> pd.DataFrame:
    """One row for each question and coder, marked by the key of the very test that the coder took."""
    rows = read_sheets(folder, CHOICES)
    wanted = {row["test"] for row in rows}
    keys = {p.stem: json.loads(p.read_text("utf-8")) for p in folder.glob("keys/*.json") if p.stem in wanted}
    for row in rows:
        if row["test"] not in keys:
            raise InputError(
                f"{row['place']}: this answers another test ({row['test']}), whose key is not in"
                f" {folder.name}/keys. Copy the key there, or move the sheet into a subfolder."
            )
        key = keys[row["test"]]
        if row["choice"] not in key[item_number(row, CHOICES, range(1, len(key) + 1)) - 1]["options"]:
            raise InputError(
                f"{row['place']}: {row['choice']!r} is not an option of question {row['question']}. "
                "Was one column sorted without the others?"
            )
    marked = []
    for answer in merge_rows(rows, CHOICES).to_dict("records"):
        question = keys[answer["test"]][answer["question"] - 1]
        mark = {"correct": answer["choice"] == question["stranger"], "chance": 1 / len(question["options"])}
        marked.append(answer | question | mark)
    return pd.DataFrame(marked, columns=[*ANSWER, "correct", "chance"])


def _score(answers: pd.DataFrame) -> list[float]:
    """The mean over questions, with Wilson's interval.

    Coders tend to miss the same questions, so their answers count for less than as many separate ones
    (Korn and Graubard 1998): for between one a question and one each, by how much the questions differ.
    """
    from statsmodels.stats.proportion import proportion_confint

    means = answers.groupby(["test", "question"])["correct"].mean()
    share, questions = means.mean(), len(means)
    if questions == 1:
        worth = len(answers)  # the interval is then over people, for this question
    elif means.var() > 0:
        worth = np.clip(share * (1 - share) * questions / means.var(), questions, len(answers))
    else:
        worth = questions
    low, high = proportion_confint(share * worth, worth, method="wilson")
    return [questions, answers["coder"].nunique(), len(answers), share, low, high, answers["chance"].mean()]


def precision(answers: pd.DataFrame, *, by_topic: bool = False) -> pd.DataFrame:
    """The share of strangers found in each task and model, or topic, with a 95% interval and chance."""
    keys = ["task", "model", "model_name", *(["topic"] if by_topic else [])]
    rows = [[*key, *_score(own)] for key, own in answers.groupby(keys)]
    table = pd.DataFrame(rows, columns=[*keys, *SCORE]).sort_values("task", ascending=False, kind="stable")
    return table.assign(above_chance=table["low"] > table["chance"]).reset_index(drop=True)


def differences(scores: pd.DataFrame) -> pd.DataFrame:
    """Each two models' difference in precision, the better first, with Newcombe's 95% interval."""
    rows = []
    for task, own in scores.sort_values("precision", ascending=False).groupby("task"):
        for a, b in itertools.combinations(own.itertuples(), 2):
            gap = Estimate(a.precision, a.low, a.high).minus(Estimate(b.precision, b.low, b.high))
            rows.append((task, a.model_name, b.model_name, gap.value, gap.low, gap.high))
    return pd.DataFrame(rows, columns=["task", "model_name", "against", "difference", "low", "high"])
