"""From a table of effects to findings: what to ask by default, whether it holds, and how to say it."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus
from ..corpus.tables import find_column, named_column
from ..errors import InputError
from ..models.model import TopicModel
from .effects import FEWEST_CLUSTERS, REST, curves
from .evidence import whole_documents
from .variables import GROUP_NAMES, YEARS, Variable, complete_cases, read_column, read_formula, tidy

__all__ = ["curves", "document_shares", "formulas", "in_other_model", "strongest", "summary"]

USUAL_GROUPS = 30  # a column with more values is compared only on request
YEARS_FOR_A_TREND = 10
ENTANGLED = 0.9  # the share of one column's variation that others may explain in the same formula
SHARED_KEYWORDS = 3  # of ten, for two models to have the same theme
FEWEST_NAMED, NAMED = 3, 5  # topics or groups in one sentence
MOST_CELLS, LARGEST_TOPICS = 20_000_000, 10
RUNNING_TEXT = 300  # letters; a column with a longer value is text itself, and stays out of shared tables
LONGEST_HEADING = 28  # Stata allows 32 letters, and a number may be added


def formulas(
    corpus: Corpus,
    *,
    formula: str | None = None,
    group_by: Sequence[str] | None = None,
    cluster: str | None = None,
) -> list[str]:
    """The formulas that these settings ask for, checked; by default for the year, label, party and author.

    Columns share one formula, except that a column which follows from the others gets its own.
    """
    table = corpus.metadata
    if cluster:
        named_column(table, cluster, "cluster", corpus.name)
    given = complete_cases(read_formula(formula, table))[0] if formula else []
    if group_by is not None:
        columns = [named_column(table, name, "group_by", corpus.name) for name in group_by]
    else:
        columns = [] if formula else _usual_columns(corpus)

    together: list[dict[str, Variable]] = []
    for column in dict.fromkeys(name for name in columns if name not in [each.name for each in given]):
        term = column if re.fullmatch(r"[\w ]+", column) else f"`{column}`"
        (variable,) = read_formula(term, table)
        few_values = variable.values.nunique() < FEWEST_CLUSTERS
        if variable.kind == "time" and not few_values:
            term = f"s({term})"
        elif variable.kind != "groups" and (few_values or column == corpus.label):
            term = f"C({term})"
        (variable,) = read_formula(term, table)
        if together and _separable([*together[0].values(), variable]):
            together[0][term] = variable
        else:
            together.append({term: variable})
    return [*([formula] if formula else []), *(" + ".join(terms) for terms in together)]


def _usual_columns(corpus: Corpus) -> list[str]:
    """The year, or the date if the years are few, and the usual groups."""
    table, times = corpus.metadata, []
    for column in filter(None, (find_column(table, [name]) for name in ("year", "date"))):
        with suppress(InputError):  # it has one value, or days and months that cannot be told apart
            times.append(read_column(table[column]))
    times = [time for time in times if time.kind == "time"]
    times.sort(key=lambda time: time.values.nunique() < YEARS_FOR_A_TREND)
    usual = filter(None, [corpus.label, *(find_column(table, [name]) for name in GROUP_NAMES)])
    groups = [column for column in usual if 2 <= tidy(table[column]).nunique() <= USUAL_GROUPS]
    return [time.name for time in times[:1]] + groups


def _separable(variables: list[Variable]) -> bool:
    """Whether the last variable can be adjusted for the others, in most of the documents."""
    try:
        kept, known = complete_cases(variables)
    except InputError:
        return False
    sides = (np.hstack([variable.columns() for variable in side]) for side in (kept[:-1], kept[-1:]))
    earlier, last = (np.linalg.qr(side - side.mean(axis=0))[0] for side in sides)
    return bool(known.mean() > 1 / 2 and np.linalg.norm(earlier.T @ last, 2) ** 2 < ENTANGLED)


def in_other_model(model: TopicModel, other: TopicModel) -> pd.Series:
    """For each topic, the other model's topic that shares most of its keywords, if that is three of ten."""
    theirs = [set(words) for words in other.keywords(10)]
    shared = np.array([[len(their & set(words)) for their in theirs] for words in model.keywords(10)])
    return pd.Series(shared.argmax(axis=1), dtype="Int64").where(shared.max(axis=1) >= SHARED_KEYWORDS)


def strongest(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that are significant before correction, in words and percentage points."""
    rows = table[table["evidence"].isin(["clear", "weak"])].sort_values(["p_adjusted", "p"], kind="stable")
    points = rows[["estimate", "low", "high"]].mul(100 * (rows["end"] - rows["start"]).fillna(1), axis=0)
    spans = [f", {_span(*row)}" for row in rows[["kind", "start", "end"]].to_numpy()]
    rows = rows.assign(
        comparison=rows["term"] + pd.Series(spans, rows.index, "str").where(rows["kind"] != "groups", ""),
        points=points["estimate"].round(1),
        interval=[f"{low:.1f} to {high:.1f}".replace("-", "−") for _, low, high in points.to_numpy()],
    )
    if rows["runs"].any():
        rows["same_sign"] = rows["runs_same_sign"].astype(str) + " of " + rows["runs"].astype(str)
    return rows


def summary(table: pd.DataFrame, names: Sequence[str]) -> dict[str, str]:
    """A short paragraph of plain text for each column of a table from ``effects``."""
    paragraphs = {}
    for column, rows in table.groupby("column", sort=False):
        first = rows.iloc[0]
        basis = f"The unit of evidence is the {first['unit']}, of which there are {first['clusters']:,}."
        if (rows["evidence"] == "too few").all():
            need = f"at least {FEWEST_CLUSTERS}" + (", with two in each group" if first["group"] else "")
            paragraphs[column] = (
                f"The evidence cannot tell whether {column} matters. {basis} A test needs {need}."
            )
            continue
        tell = _differences if first["kind"] == "groups" else _slopes
        sentences = tell(rows.assign(name=[f"“{names[topic]}”" for topic in rows["topic"]]))
        sentences.append(basis)
        if untested := list(rows.loc[rows["evidence"] == "too few", "group"].unique()):
            sentences.append(f"Too few of them speak for {_listed(untested)}.")
        if first["left_out"]:
            sentences.append(f"Documents that lack a value are left out ({first['left_out']:,}).")
        paragraphs[column] = " ".join(sentences)
    return paragraphs


def _span(kind: str, start: float, end: float) -> str:
    if kind == "time" and start > YEARS[0] and (start % 1 or end % 1):
        return " to ".join(
            f"{year:.0f}-{int(12 * part) + 1:02}" for year, part in (divmod(start, 1), divmod(end, 1))
        )
    return f"{start:.5g} to {end:.5g}"


def _listed(items: Sequence[str]) -> str:
    shown = [*items[:NAMED], *([f"{len(items) - NAMED} more"] if len(items) > NAMED else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _with_sizes(rows: pd.DataFrame) -> str:
    rows = rows.sort_values("estimate", key=abs, ascending=False)
    sizes = (f"{100 * estimate:+.1f}".replace("-", "−") for estimate in rows["estimate"])
    return _listed([f"{name} ({size} points)" for name, size in zip(rows["name"], sizes, strict=True)])


def _slopes(rows: pd.DataFrame) -> list[str]:
    column, kind, start, end = rows.iloc[0][["column", "kind", "start", "end"]]
    rows = rows.assign(estimate=rows["estimate"] * (end - start))
    opening = "From" if kind == "time" else f"As {column} goes from"
    span = f"{opening} {_span(kind, start, end)}"
    clear = (rows["evidence"] == "clear").sum()
    sentences = [f"{span}, the trend is clear in {clear or 'none'} of the {len(rows)} topics."]
    for sign, moving in ((1, "rising"), (-1, "falling")):
        side = rows[rows["estimate"] * sign > 0].sort_values("estimate", key=abs, ascending=False)
        clear, weak, unsure = (side[side["evidence"] == grade] for grade in ("clear", "weak", "none"))
        weak = weak if len(clear) < FEWEST_NAMED else weak[:0]  # the table of findings lists them
        room = max(FEWEST_NAMED - len(clear) - len(weak), 0)
        doubt = f"{moving.capitalize()}, though chance or a passing swing could explain it"
        told = {f"Clearly {moving}": clear, f"Perhaps {moving}": weak, doubt: unsure[:room]}
        sentences += [f"{words}: {_with_sizes(found)}." for words, found in told.items() if len(found)]
    return sentences


def _differences(rows: pd.DataFrame) -> list[str]:
    column, other = rows.iloc[0][["column", "against"]]
    clear, topics = rows[rows["evidence"] == "clear"], rows["topic"].nunique()
    groups = f"{rows['group'].iloc[0]} and {other}" if len(rows) == topics else f"the values of {column}"
    if clear.empty:
        reach = 100 * np.median(rows[["low", "high"]].dropna().abs().max(axis=1))
        return [
            f"There is no clear difference between {groups} in any of the {topics} topics. That does not show"
            f" them to be alike: in a typical topic, a gap of up to {reach:.1f} points cannot be ruled out."
        ]
    sentences = [
        f"There is a clear difference between {groups} in {clear['topic'].nunique()} of the {topics} topics."
    ]
    if other == REST:
        largest = (
            clear[clear["estimate"] > 0].sort_values("estimate", ascending=False).drop_duplicates("group")
        )
        if len(largest):
            leads = largest.assign(name=largest["name"] + " in " + largest["group"])
            return [*sentences, f"Most above the rest: {_with_sizes(leads)}."]
    sides = clear.groupby(["group", np.where(clear["estimate"] > 0, "More", "Less")], sort=False)
    return sentences + [
        f"{way} in {group} than in {other}: {_with_sizes(found)}." for (group, way), found in sides
    ]


def document_shares(model: TopicModel, corpus: Corpus, *, whole: bool = False) -> pd.DataFrame:
    """A row for each document: id, work, length in tokens, metadata and shares, headed as R and Stata like.

    whole: join the parts of cut documents. These are the rows that ``effects`` works on.
    A table of over 20 million shares lists only each document's ten largest topics.
    """
    if whole:
        wholes = whole_documents(model, corpus)
        ids, works, metadata, lengths, shares, _ = wholes.only(wholes.lengths > 0)
    else:
        rows = model.rows_in(corpus)
        if (rows < 0).any():
            raise InputError(f"{(rows < 0).sum():,} of the model's documents are not in {corpus.name}.")
        ids, works = pd.Series(corpus.ids).iloc[rows], pd.Series(corpus.works).iloc[rows]
        metadata, lengths, shares = corpus.metadata.iloc[rows], corpus.lengths[rows], model.doc_topic
    about = pd.DataFrame({"id": ids.to_numpy(), "work": works.to_numpy(), "length": lengths.astype(int)})
    return share_table(about, metadata, shares)


def share_table(about: pd.DataFrame, metadata: pd.DataFrame, shares: np.ndarray) -> pd.DataFrame:
    if shares.size <= MOST_CELLS:
        topics = pd.DataFrame(shares).add_prefix("topic_")
    else:
        largest = np.array([np.argsort(-row, kind="stable")[:LARGEST_TOPICS].copy() for row in shares])
        ranks = range(1, largest.shape[1] + 1)
        topics = pd.DataFrame(largest, columns=ranks).add_prefix("topic_ranked_")
        topics = topics.join(
            pd.DataFrame(np.take_along_axis(shares, largest, 1), columns=ranks).add_prefix("share_")
        )
    described: dict[str, pd.Series] = {}
    for column in metadata:
        values = tidy(metadata[column])
        if values.str.len().max() > RUNNING_TEXT:
            continue
        stem = re.sub(r"\W+", "_", column.lower()).strip("_")[:LONGEST_HEADING]
        stem = stem if stem[:1].isalpha() else f"x{stem}"
        taken = {*about, *topics, *described}
        heading = next(name for n in range(1, 999) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken)
        plain_numbers = values.dropna().str.fullmatch(r"-?(0|[1-9]\d{0,5})(\.\d+)?").all()
        described[heading] = (
            pd.to_numeric(values, dtype_backend="numpy_nullable") if plain_numbers else values
        )
    return pd.concat([about, pd.DataFrame(described), topics], axis=1)
