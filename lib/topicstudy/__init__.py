"""Choose a topic model and defend it. Each name below loads its libraries on first use."""

from importlib import import_module
from typing import Any

_NAMES = {
    "InputError": "errors",
    "Skip": "errors",
    "Corpus": "corpus.corpus",
    "read_corpus": "corpus.read",
    "TopicModel": "models.model",
    "load_model": "models.model",
    "fit_core_topics": "models.core",
    "NoCoreTopics": "models.core",
    "fit_lda": "models.lda",
    "fit_lda_grid": "models.lda",
    "sampler_for": "models.lda",
    "fit_hdp": "models.hdp",
    "fit_ctm": "models.ctm",
    "fit_gaussian_lda": "models.gaussian_lda",
    "embed": "models.embeddings",
    "read_mallet_state": "models.exchange",
    "write_mallet_files": "models.exchange",
    "from_gensim": "models.exchange",
    "from_bertopic": "models.bertopic_model",
    "coherence": "measures.coherence",
    "embedding_coherence": "measures.embedding_coherence",
    "dbcv": "measures.dbcv",
    "Clusterer": "measures.grid_search",
    "dbcv_scorer": "measures.grid_search",
    "perplexity": "measures.perplexity",
    "surprises": "measures.perplexity",
    "hold_out": "measures.perplexity",
    "unigram_perplexity": "measures.perplexity",
    "effects": "measures.effects",
    "write_viewer": "review.viewer",
    "Study": "study",
    "Effort": "estimate",
    "Report": "report.section",
    "explore": "widgets",
    "framed": "widgets",
}
# Families of functions for the notebooks, as in ts.runs.score_topics.
_FAMILIES = {
    "core": "models.core",
    "runs": "measures.runs",
    "themes": "measures.themes",
    "verdicts": "measures.verdicts",
    "classification": "measures.classification",
    "clusters": "models.clusters",
    "word_space": "models.word_space",
    "bertopic": "models.bertopic_model",
    "search": "measures.cluster_search",
    "teaching": "measures.teaching",
    "questions": "corpus.questions",
    "line_up": "models.line_up",
    "gensim": "models.exchange",
    "vectors": "models.vectors",
    "ranking": "measures.ranking",
    "retrieval": "measures.retrieval",
    "findings": "measures.findings",
    "review": "review",
    "claims": "claims",
    "plots": "plots",
}
HOMES = _NAMES | _FAMILIES
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'topicstudy' has no attribute {name!r}")
    module = import_module(f".{HOMES[name]}", __name__)
    return module if name in _FAMILIES else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
