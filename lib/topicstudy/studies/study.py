"""A study's inputs and fits, through the cache. This is what a notebook talks to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ..cache import Cache as NewCache
from ..corpus.corpus import Corpus
from ..corpus.datasets import DATA_SETS, SOURCES, fetch
from ..corpus.documents import read_documents
from ..corpus.files import legacy_encoding, read_files
from ..corpus.read import read_corpus, word_list
from ..corpus.text import check_language
from ..errors import InputError
from ..models.embeddings import embed
from ..models.lda import fit_cells
from ..models.model import TopicModel
from ..parallel import Jobs
from ..review.agreement import settled
from ..review.sheets import check_codes, model_id, read_sheets
from ..storage import digest, file_stamp
from ..workspace import Cache, project_root
from .settings import check_settings

CHUNK_WORDS = 1000
FEWEST_DOCUMENTS = 10
WORD_LISTS = {"stop_words": "general", "extra_stop_words": (), "keep_words": ()}


class Study:
    """name: the folder under figures/. jobs: cores to use, or the address of a Dask scheduler."""

    def __init__(self, name: str, *, jobs: Jobs = None, root: str | Path | None = None) -> None:
        check_settings({"study": name, "jobs": jobs}, "Study")
        self.name, self.jobs, self.root = name, jobs, Path(root or project_root())
        self.figures, self.sheets = self.root / "figures" / name, self.root / "data" / "coding" / name
        self.cache = Cache(self.root / "data" / "cache")
        self.inputs: dict[str, str] = {}  # a hash of each thing that was read

    def path(self, name: str | Path) -> Path:
        return self.root / Path(name).expanduser()

    def files(self, source: str) -> tuple[list[Path], str]:
        """The files of a named data set or at a path, and a hash of their contents."""
        if source in DATA_SETS:
            paths = [fetch(name, self.root / "data" / "raw") for name in DATA_SETS[source].files]
            self.inputs[source] = digest(
                source, [SOURCES[path.name][1] for path in paths] or version("gensim")
            )
            return paths, self.inputs[source]
        path = self.path(source)
        if self.root.resolve().is_relative_to(path.resolve()):
            raise InputError(f"Results would land among the texts in {path}. Run this from another folder.")
        self.inputs[path.name] = digest(
            [(name, sha256(data).hexdigest()) for name, data in read_files(path).items()]
        )
        return [path], self.inputs[path.name]

    def reading_options(self, language: str, reading: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords for read_corpus, with word lists spelled out so that editing one is noticed."""
        check_settings({"reading": dict(reading)}, "The parameters")
        options = dict(reading) | {"language": check_language(language)}
        for name, default in WORD_LISTS.items():
            words = options.get(name, default)
            is_file = isinstance(words, str) and words not in ("general", "none")
            options[name] = word_list(self.path(words) if is_file else words, options["language"])
        return options

    def corpus(
        self, source: str, language: str | None = None, reading: Mapping[str, Any] | None = None
    ) -> Corpus:
        """A named data set, or a file, folder or archive read with the options of ``read_corpus``."""
        known, (paths, contents) = DATA_SETS.get(source), self.files(source)
        if known and known.read is None:
            raise InputError(f"{source} is a set of questions. Name it under questions, not corpus.")
        if not (language := known.language if known else language):
            raise InputError(f"Say which language {paths[0].name} is in, for example language: de.")
        options = self.reading_options(language, reading or {})
        if not known:
            options.setdefault("chunk_words", CHUNK_WORDS)
        key = [contents, options, version("simplemma")]
        if options.get("metadata"):
            (table,), table_hash = self.files(options["metadata"])
            key, options = [*key, table_hash], options | {"metadata": table}

        def read() -> dict[str, Any]:
            return read_corpus(known.read(paths) if known and known.read else paths[0], **options).to_parts()

        corpus = Corpus.from_parts(self.cache.get("corpus", key, read))
        if len(corpus) < FEWEST_DOCUMENTS:
            raise InputError(
                f"{corpus.name} has {len(corpus)} document(s); a study needs {FEWEST_DOCUMENTS}. Under"
                " reading, set lines: documents for a file with one on each line, or a smaller chunk_words."
            )
        return replace(corpus, name=known.title if known else paths[0].resolve().name)

    def reference(self, source: str | None, corpus: Corpus) -> Corpus:
        """Where coherence is counted, treated like ``corpus``.

        None picks the data set's own companion, or the corpus.
        """
        source = source or next(
            (known.reference for known in DATA_SETS.values() if known.title == corpus.name), None
        )
        if source is None or source == "self" or corpus.settings is None:
            return corpus
        known, (paths, contents), language = (
            DATA_SETS.get(source),
            self.files(source),
            corpus.settings.language,
        )
        if known and known.language != language:
            raise InputError(
                f"reference {source} is in {known.language!r}, but the corpus is in {language!r}."
            )

        def read() -> dict[str, Any]:
            table = known.read(paths) if known and known.read else paths[0]
            texts = read_documents(table, encoding=legacy_encoding(language)).texts.tolist()
            return corpus.prepare(texts).without_texts().to_parts()

        key = [contents, asdict(corpus.settings), version("simplemma")]
        reference = Corpus.from_parts(self.cache.get("reference", key, read))
        if reference.frequencies.reindex(corpus.vocabulary).equals(corpus.frequencies):
            return corpus  # the same texts under another name flatter large K just as much
        return replace(reference, name=known.title if known else paths[0].resolve().name)

    def lda(self, corpus: Corpus, cells: Iterable[tuple[int, int]], **settings: Any) -> list[TopicModel]:
        """A model for each (topics, seed). Each is cached as it finishes, so a stopped run resumes."""
        return fit_cells(corpus, list(cells), jobs=self.jobs, cache=NewCache(self.cache.folder), **settings)

    def lda_grid(
        self, corpus: Corpus, topics: Iterable[int], seeds: int, **settings: Any
    ) -> list[TopicModel]:
        return self.lda(corpus, [(count, seed) for count in topics for seed in range(seeds)], **settings)

    def names(self, model: TopicModel) -> list[str]:
        """Each topic's name: the one that the coders agreed on, or else its top three words."""
        rows = read_sheets(self.sheets)
        own = rows[rows["model"].str.lower() == model_id(model)].assign(**{"class": ""})
        agreed = settled(check_codes(own, [model], [])).set_index("topic")["name"]
        return [agreed.get(k) or " ".join(words) for k, words in enumerate(model.top_words(3))]

    def model_source(self, model: str) -> str:
        """An embedding model's folder, or else its name on the hub."""
        return str(self.path(model)) if self.path(model).is_dir() else model

    def embeddings(self, texts: Sequence[str], model: str, whole: bool = True) -> np.ndarray:
        stamp = sorted(map(file_stamp, self.path(model).rglob("*")))
        parts = self.cache.get(
            "embeddings",
            [digest(list(texts)), model, stamp, whole],
            lambda: {"vectors": embed(texts, model=self.model_source(model), whole=whole)},
        )
        return parts["vectors"]
