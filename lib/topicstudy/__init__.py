"""Choose a topic model and defend it. Each name below loads its libraries on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Corpus": "corpus.corpus",
    "read_corpus": "corpus.read",
    "TopicModel": "models.model",
    "load_model": "models.model",
    "fit_lda": "models.lda",
    "fit_lda_grid": "models.lda",
    "fit_hdp": "models.hdp",
    "fit_ctm": "models.ctm",
    "fit_gaussian_lda": "models.gaussian_lda",
    "embed": "models.embeddings",
    "Clusterer": "studies.cluster_search",
    "dbcv_scorer": "studies.cluster_search",
    "read_mallet_state": "models.exchange",
    "write_mallet_files": "models.exchange",
    "from_gensim": "models.exchange",
    "from_bertopic": "models.bertopic_model",
    "coherence": "measures.coherence",
    "dbcv": "measures.dbcv",
    "perplexity": "measures.perplexity",
    "write_viewer": "review.viewer",
    "Study": "studies.study",
    "Section": "studies.section",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'topicstudy' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
