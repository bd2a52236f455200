"""Read every input and check every setting before the long work starts, and say how long it will take."""

import contextlib
import io
from collections.abc import Mapping, Sequence
from typing import Any

from ..corpus.corpus import Corpus
from ..corpus.datasets import DATA_SETS
from ..errors import InputError
from ..models.embeddings import DEFAULT_MODEL, HOW_TO_INSTALL, embeddings_installed, is_local, load_encoder
from ..models.lda import fit_bytes
from ..parallel import run_tasks, worker_count
from ..review.sheets import read_codebook
from . import claims_bertopic, cluster_search, topic_count
from .claims import decide
from .comparison import domain_stop_words, load_collections
from .section import Section
from .study import Study
from .themes import grouping_columns
from .topic_review import returned_sheets

# Measured on a CPU without AVX-512 or bfloat16; one with them takes about two thirds as long.
SECONDS_PER_DRAW = 35e-9
SECONDS_PER_EMBEDDED_WORD = 1.1e-3
SECONDS_PER_COMPARED_TOKEN = 1.5e-3  # all models, one seed
SECONDS_PER_NOTEBOOK = 40
BYTES_OF_LIBRARIES = 1.5e9


def preflight(settings: Mapping[str, Any], notebooks: Sequence[int]) -> str | None:
    """Returns why there can be no embeddings, if that is so."""
    study = Study(settings["study"], jobs=settings["jobs"])
    for source in (settings["corpus"], settings["reference"], *settings["questions"]):
        if source in DATA_SETS:
            study.files(source)
    for name in (settings["word_vectors"], *settings["review_models"]):
        if name and not study.path(name).is_file():
            raise InputError(f"{study.path(name)} does not exist.")
    read_codebook(settings["codebook"] and study.path(settings["codebook"]))
    returned_sheets(study)
    if isinstance(study.jobs, str):
        list(run_tasks(max, 0, [0], jobs=study.jobs, description="Reaching the cluster"))

    corpus = study.corpus(settings["corpus"], settings["language"], settings["reading"])
    left_out = f"; {len(corpus.dropped):,} left out (the report lists them)" if len(corpus.dropped) else ""
    print(f"{corpus.name}: {len(corpus):,} documents, {corpus.lengths.sum():,} tokens{left_out}.", flush=True)
    grouping_columns(corpus, settings["group_by"])
    seconds = _topic_count_seconds(corpus, settings) if 1 in notebooks else 0.0
    no_embeddings = _no_embeddings(study, settings["embedding_model"]) if {2, 3} & set(notebooks) else None
    if 2 in notebooks and not no_embeddings:
        documents = cluster_search.in_fixed_order(corpus, settings["embedding_words"])
        if len(documents) < cluster_search.FEWEST_DOCUMENTS:
            no_embeddings = f"BERTopic needs at least {cluster_search.FEWEST_DOCUMENTS} documents."
        else:
            cluster_search.plan(
                len(documents),
                **{name: settings[name] for name in ("n_neighbors", "n_components", "min_samples")},
            )
            seconds += SECONDS_PER_EMBEDDED_WORD * sum(len(text.split()) for text in documents.texts)
    if 3 in notebooks:
        domain_stop_words(study, corpus, settings["domain_stop_words"])
        collections = load_collections(
            study, settings["questions"], corpus, settings["reading"], settings["comparison_tokens"]
        )
        fitting = SECONDS_PER_COMPARED_TOKEN * settings["comparison_seeds"]
        embedding = 0 if no_embeddings else 2 * SECONDS_PER_EMBEDDED_WORD  # about two words for each token
        seconds += (fitting + embedding) * sum(one.corpus.lengths.sum() for one in collections)
    study.reference(settings["reference"], corpus)

    cores = worker_count(study.jobs, fit_bytes(corpus))
    minutes = (seconds / cores + SECONDS_PER_NOTEBOOK * len(notebooks)) / 60
    gigabytes = (BYTES_OF_LIBRARIES + 300 * len(corpus.sequence) + cores * (3e8 + fit_bytes(corpus))) / 1e9
    print(
        f"Expect about {max(minutes, 2):.0f} minutes on {cores} core(s) and {gigabytes:.1f} GB of memory;"
        " less time where results are cached.",
        flush=True,
    )
    if no_embeddings:
        print(f"The BERTopic notebook and the embedding yardstick are skipped. {no_embeddings}", flush=True)
    return no_embeddings


def _topic_count_seconds(corpus: Corpus, settings: Mapping[str, Any]) -> float:
    counts, seeds = topic_count.plan(corpus, settings["topic_counts"], settings["seeds"])
    fits = len(counts) * (seeds + settings["perplexity_seeds"])
    fits += (
        sum(max(settings["control_topics"] // count - seeds, 0) for count in topic_count.landmarks(counts))
        * 0.6
    )
    return SECONDS_PER_DRAW * fits * topic_count.sweeps_for(corpus, settings["sweeps"]) * corpus.lengths.sum()


def _no_embeddings(study: Study, model: str | None) -> str | None:
    if model is None:
        return "embedding_model is null."
    if not embeddings_installed():
        return f"The embedding stack is not installed. {HOW_TO_INSTALL}"
    if is_local(study.model_source(model)):
        return None
    try:
        load_encoder(model)
        load_encoder.cache_clear()
    except InputError as error:
        if model != DEFAULT_MODEL:
            raise
        return str(error)
    return None


def record_skipped_bertopic(study: str, reason: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        section = Section(2, "Tuning BERTopic", {"study": study})
        section.skip("BERTopic", reason.rstrip("."))
        section.claims(decide(claims_bertopic.CLAIMS, "the BERTopic notebook"))
        section.finish()
