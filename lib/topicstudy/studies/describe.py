"""Sentences for the report, filled from what a run did and found."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ..corpus.corpus import Corpus


def listed(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))


def account(corpus: Corpus) -> pd.DataFrame:
    """What each step of reading left."""
    rows = [(f"tokens: {step}", count) for step, count in corpus.steps.items()]
    rows += [
        ("distinct words", len(corpus.vocabulary)),
        ("documents", len(corpus)),
        ("works", len(set(corpus.works))),
    ]
    rows += [
        ("documents left out", len(corpus.dropped)),
        ("duplicates (kept, and never split across folds)", len(corpus.duplicates)),
    ]
    return pd.DataFrame(rows, columns=["what", "count"])


def corpus_method(corpus: Corpus) -> str:
    assert corpus.settings is not None
    works = len(set(corpus.works))
    parts = f" from {works:,} works" if works < len(corpus) else ""
    lemmas = (
        "The texts were already lemmatised"
        if corpus.settings.lemmatised
        else "Words were lemmatised with simplemma (Barbaresi)"
    )
    extras = ", frequent word pairs were joined" * bool(corpus.settings.phrases)
    extras += ", words were cut by frequency" * ("after the frequency cuts" in corpus.steps)
    return (
        f"The corpus ({corpus.name}) has {len(corpus):,} documents{parts}. {lemmas}{extras}, and a list of"
        f" {len(corpus.settings.stop_words)} stop words was applied, leaving {corpus.lengths.sum():,} tokens"
        f" of {len(corpus.vocabulary):,} words."
    )


def reference_note(reference: Corpus, corpus: Corpus) -> str:
    if reference is not corpus:
        return f"Coherence is counted in {reference.name}."
    return (
        f"Coherence is counted in {corpus.name} itself, which flatters models with many topics; name outside"
        " texts under reference."
    )


def bertopic_advice(solutions: pd.DataFrame, runs: pd.DataFrame, spaces: pd.DataFrame) -> Iterator[str]:
    chosen, top = solutions.loc["chosen"], solutions.loc["plain DBCV maximum"]
    settings = listed(
        [
            f"{name}={chosen[name]}"
            for name in ("n_neighbors", "n_components", "min_cluster_size", "min_samples")
        ]
    )
    yield (
        f"Start from {settings} and {chosen['method']} selection (UMAP seed {chosen['seed']}). That gives"
        f" {chosen['topics']} topics, leaves {chosen['outliers']:.0%} of the documents as outliers, and has a"
        f" DBCV of {chosen['dbcv']:.2f}."
    )
    sizes = [
        f"{name} {solutions.loc[name, 'topics']}"
        for name in ("coarse", "medium", "fine")
        if name in solutions.index
    ]
    yield (
        f"The best solutions by granularity have these numbers of topics: {listed(sizes)}. Set wanted_topics"
        f" to choose another range. The plain DBCV maximum ({top['dbcv']:.2f}) has {top['topics']} topics."
    )
    if runs["ami"].max() > 0:
        yield (
            f"The choice did not look at the labels. Its agreement with them (AMI {chosen['ami']:.2f}) is"
            f" {chosen['ami'] / runs['ami'].max():.0%} of the best in the grid; the DBCV maximum reaches"
            f" {top['ami'] / runs['ami'].max():.0%}."
        )
    if len(spaces) > 1:
        yield (
            "DBCV judges clusters within one UMAP map, not the map. The same HDBSCAN settings average"
            f" {spaces['dbcv'].min():.2f} to {spaces['dbcv'].max():.2f} in different maps; that much of a"
            " difference is due to the map alone."
        )


def comparison_advice(retrieval: pd.DataFrame) -> Iterator[str]:
    for name, rows in retrieval.groupby("collection", sort=False):
        ranks = rows.set_index("method")["mean_rank"]
        model = rows[rows["kind"] == "topic model"].nsmallest(1, "mean_rank").iloc[0]
        yield (
            f"In {name}, {ranks.idxmin()} finds the right document soonest, at a mean rank of"
            f" {ranks.min():.1f} (BM25 {ranks['BM25']:.1f}, TF-IDF {ranks['TF-IDF']:.1f}, chance"
            f" {ranks['chance']:.0f}). The best topic model on its own is {model['method']}, at"
            f" {model['mean_rank']:.1f} (95% interval {model['low']:.1f} to {model['high']:.1f})."
        )


def review_advice(codes: pd.DataFrame, agreement: pd.DataFrame, study: str) -> Iterator[str]:
    if codes.empty:
        yield (
            f"No coding sheets yet. Send a viewer from figures/{study}/review/ to two or more coders, put the"
            f" files that they return into data/coding/{study}/, and run this notebook again."
        )
    elif agreement.empty:
        yield "No topic has been classed by two coders yet, so their agreement cannot be measured."
    else:
        alpha = agreement.iloc[-1]
        levels = (
            (0.8, "good"),
            (0.667, "enough for tentative conclusions"),
            (-1, "too low to rely on; discuss the classes and code again"),
        )
        verdict = next(
            (text for least, text in levels if alpha["value"] >= least),
            "undefined, because only one class was used",
        )
        yield (
            f"On {alpha['topics']} topics, {alpha['coders']} coders reach a Krippendorff's alpha of"
            f" {alpha['value']:.2f} (95% interval {alpha['low']:.2f} to {alpha['high']:.2f}). That is"
            f" {verdict}."
        )
