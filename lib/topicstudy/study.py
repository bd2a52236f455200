"""A notebook's way to its inputs. It finds and reads them through the cache, and notes what it has read."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from .cache import Cache
from .corpus.corpus import Corpus
from .corpus.datasets import DATA_SETS, fetch, read_reference, read_source
from .corpus.files import legacy_encoding, read_files
from .corpus.folders import lists_nearby
from .corpus.questions import Collection, collect, read_questions
from .corpus.read import read_corpus, word_list
from .corpus.text import check_language
from .errors import InputError, Skip
from .keys import key_of
from .models import embeddings
from .models.lda import fit_cells
from .models.model import TopicModel, load_model
from .parallel import Jobs, run_tasks
from .parameters import parameters_of
from .project import project_root
from .record import place_of, read_record
from .review import names
from .settings import COLUMN, NOT_FILES, READING, SETTINGS, WORDS, Form, map_files
from .storage import digest

FEWEST_DOCUMENTS = 10
ABOUT_WORDS = {
    "lemmatised",
    "stop_words",
    "extra_stop_words",
    "keep_words",
    "min_documents",
    "max_share",
    "phrases",
}


def _language(corpus: Corpus) -> str | None:
    return corpus.settings.language if corpus.settings else None


class Study:
    """parameters: a notebook's ``globals()``, or a dict of settings. The rest take their defaults."""

    def __init__(self, parameters: Mapping[str, Any], *, root: str | Path | None = None) -> None:
        self.parameters, self.root = parameters, Path(root or project_root()).resolve()
        self.cache = Cache(self.root / "data" / "cache")
        self.readings = 0
        self._start()

    def _start(self) -> None:
        self.given = parameters_of(self.parameters)
        self.settings = {name: setting.default for name, setting in SETTINGS.items()} | self.given
        self.name: str = self.settings["study"]
        self.jobs: Jobs = self.settings["jobs"]
        self.figures = self.root / "figures" / self.name
        self.sheets = self.root / "data" / "coding" / self.name
        self.inputs: dict[str, str] = {}  # a key for each thing that was read
        self.texts: Corpus | None = None
        self.outside: Corpus | None = None
        self.count_cells_from_here()

    def count_cells_from_here(self) -> None:
        self._first_cell = len(self.parameters.get("In", [""])) - 1

    def cells_run(self) -> list[str]:
        """The code of the cells that have run since the count began, ending with the current one."""
        return self.parameters.get("In", [""])[self._first_cell :]

    def path(self, name: str | Path) -> Path:
        """A path counts from the project's folder, or else from the notebooks', where uploads land."""
        places = [
            folder / Path(name).expanduser() for folder in (self.root, self.root / "notebooks", Path.cwd())
        ]
        return next((place for place in places if place.exists()), places[0])

    def files(self, source: str) -> list[Path]:
        """The files of a named data set, or the one path that ``source`` names."""
        if source in DATA_SETS:
            return [fetch(name, self.root / "data" / "raw") for name in DATA_SETS[source].files]
        path = self.path(source).resolve()
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        for own in (self.figures, self.sheets, self.cache.folder, self.root / "build" / self.name):
            if own.is_relative_to(path):
                raise InputError(
                    f"Results would land among the texts, in {own}. Move the texts into another folder,"
                    " such as texts/."
                )
        return [path]

    def source(self) -> dict[str, str]:
        """The corpus's name, and hashes of its place and of its files."""
        name = self.settings["corpus"]
        if name in DATA_SETS:
            return {"name": DATA_SETS[name].title, "place": place_of(Path(name), self.root), "contents": name}
        (path,) = self.files(name)
        hashes = [(file, sha256(data).hexdigest()) for file, data in read_files(path).items()]
        return {"name": path.name, "place": place_of(path, self.root), "contents": digest(hashes)}

    def other_owner(self, source: Mapping[str, str]) -> str | None:
        """The corpus whose results the study's folder holds, unless it is this one, edited or moved."""
        owner = read_record(self.figures).get("source")
        if not owner or any(owner[mark] == source[mark] for mark in ("place", "contents")):
            return None
        return owner["name"]

    def read(self) -> Corpus:
        """The corpus that the parameters name now. Every result that follows is made from this reading."""
        self._start()
        self.readings += 1
        self.origin = self.source()
        if owner := self.other_owner(self.origin):
            raise InputError(
                f"figures/{self.name}/ holds the results of other texts ({owner}). Give study another name,"
                " or delete that folder."
            )
        self._check_resources()
        texts = self.corpus(self.settings["corpus"], self.settings["language"], self.settings["reading"])
        if len(texts) < FEWEST_DOCUMENTS:
            raise InputError(
                f"{texts.name} has {len(texts)} document(s); a study needs {FEWEST_DOCUMENTS}. Under reading,"
                ' set lines to "documents" for a file with one on each line, or choose a smaller chunk_words.'
            )
        self.texts = texts
        self.inputs["texts"] = key_of(texts.fingerprint, texts.ids, texts.texts, texts.works, texts.metadata)
        self.inputs["include_texts"] = str(self.settings["include_texts"])
        print(texts.summary)
        return texts

    def _check_resources(self) -> None:
        for folder in (self.figures, self.cache.folder, self.sheets):
            nearest = next(place for place in (folder, *folder.parents) if place.exists())
            try:
                TemporaryFile(dir=nearest).close()
            except OSError as error:
                raise InputError(f"Nothing can be written to {nearest} ({error.strerror}).") from None
        if isinstance(self.jobs, str):
            list(run_tasks(max, 0, [0], jobs=self.jobs, description="Reaching the cluster"))

    def words(self, words: str | Sequence[str], language: str) -> list[str]:
        """The words of a list, of a file, or of "general" or "none"."""
        return word_list(
            self.path(words) if isinstance(words, str) and words not in NOT_FILES else words, language
        )

    def reading_options(self, language: str, reading: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords for ``read_corpus``, with files found and word lists spelled out."""
        language = check_language(language)
        lists = {
            name: self.words(reading.get(name, setting.default), language)
            for name, setting in READING.items()
            if setting.form is WORDS
        }
        metadata = {"metadata": self.files(reading["metadata"])[0]} if reading.get("metadata") else {}
        columns = {
            name: str(value) for name, value in reading.items() if value and READING[name].form is COLUMN
        }
        return {**reading, **columns, **lists, **metadata, "language": language}

    def corpus(
        self, source: str, language: str | None = None, reading: Mapping[str, Any] | None = None
    ) -> Corpus:
        """A named data set, or a file, folder or archive read with the options of ``read_corpus``."""
        known, paths = DATA_SETS.get(source), self.files(source)
        if known and known.read is None:
            raise InputError(f"{source} is a set of questions. Name it under questions, not corpus.")
        if not (language := known.language if known else language):
            raise InputError(
                f'Say which language {paths[0].name} is in: set language to a code such as "de".'
            )
        options = self.reading_options(language, reading or {})
        if not known:
            options.setdefault("chunk_words", READING["chunk_words"].default)
            paths += lists_nearby(paths[0])  # they are read too, so they belong to the key
        return self.cache.call(read_source, source if known else None, paths, options)

    def reference(self, corpus: Corpus) -> Corpus:
        """The texts to count coherence in, treated like ``corpus``; without any, ``corpus`` itself."""
        like_texts = self.texts is None or _language(corpus) == _language(self.texts)
        companions = (known.reference or "self" for known in DATA_SETS.values() if known.title == corpus.name)
        source = (self.settings["reference"] if like_texts else None) or next(companions, "self")
        reference = corpus
        if source != "self" and corpus.settings:
            known, language = DATA_SETS.get(source), corpus.settings.language
            if known and known.language != language:
                raise InputError(
                    f"reference {source} is in {known.language!r}, but the corpus is in {language!r}."
                )
            read = self.cache.call(
                read_reference, source if known else None, self.files(source), corpus.settings
            )
            # The same texts under another name flatter large K just as much.
            if not read.frequencies.reindex(corpus.vocabulary).equals(corpus.frequencies):
                reference = read
        if corpus is self.texts:
            self.outside, self.inputs["reference"] = reference, reference.fingerprint
        return reference

    def collection(self, source: str) -> Collection:
        """Questions and documents. A SQuAD-format file brings its own; a table refers to the corpus."""
        assert self.texts and self.texts.settings
        known, (path,), own = DATA_SETS.get(source), self.files(source), self.texts.settings.language
        language, corpus = known.language if known else own, self.texts
        paragraphs, questions = read_questions(path, legacy_encoding(language))
        if paragraphs is not None:
            reading = self.settings["reading"] if language == own else {}
            options = self.reading_options(
                language, {name: reading[name] for name in reading if name in ABOUT_WORDS}
            )
            corpus = replace(
                self.cached(read_corpus, paragraphs, **options), name=known.title if known else path.name
            )
        self.inputs[f"questions: {path.name}"] = key_of(path)
        return collect(corpus, questions, path.name)

    def _result(self, name: str) -> Path | None:
        """A file that another notebook has written from these same texts and words."""
        for section in read_record(self.figures)["sections"].values():
            if name in section["files"] and (self.figures / name).exists():
                if section["inputs"].get("texts") == self.inputs.get("texts"):
                    return self.figures / name
                print(f"{name} was made from other texts or words, so it is not used.", file=sys.stderr)
        return None

    def model(self, number: int) -> TopicModel | None:
        """The model that a notebook chose, if it has run on these same texts and words."""
        if path := self._result(f"{number}-model.zip"):
            model = load_model(path)
            self.inputs[path.name] = model.fingerprint
            return model
        return None

    def table(self, name: str) -> pd.DataFrame | None:
        """Likewise another notebook's CSV file, by its name."""
        return pd.read_csv(path) if (path := self._result(name)) else None

    def names(self, model: TopicModel) -> list[str]:
        """Each topic's name: the one that its coders agreed on, or else its telling words."""
        return names(model, self.sheets)

    def cached(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """``function(*arguments, **options)``, computed again only if its code or its data has changed."""
        return self.cache.call(function, *arguments, **options)

    def map(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> list:
        """``function(shared, task)`` for every task, cached, on all cores or on the cluster."""
        description = function.__name__.strip("_").replace("_", " ")
        return self.cache.map(
            function, shared, tasks, jobs=self.jobs, description=description, holds_gil=True
        )

    def lda(self, corpus: Corpus, cells: Sequence[tuple[int, int]], **sampler: Any) -> list[TopicModel]:
        """An LDA model for each (topics, seed). Each is cached as it finishes, so a stopped run resumes."""
        return fit_cells(corpus, cells, jobs=self.jobs, cache=self.cache, **sampler)

    def embedding_model(self) -> str | Path:
        """The model's folder, or its name on the hub. Raises Skip if this machine cannot embed."""
        name = self.settings["embedding_model"]
        if name is None:
            raise Skip("embedding_model is switched off.")
        if not embeddings.embeddings_installed():
            raise Skip(f"The embedding stack is not installed. {embeddings.HOW_TO_INSTALL}")
        if self.path(name).is_dir():
            return self.path(name)
        if not embeddings.is_local(name):
            try:
                embeddings.load_encoder(name)
            except InputError as error:
                raise (Skip(str(error)) if name == SETTINGS["embedding_model"].default else error) from None
            embeddings.load_encoder.cache_clear()
        return name

    def embed(self, texts: Sequence[str], **options: Any) -> np.ndarray:
        """``ts.embed`` with the study's model, which is needed only if the vectors are not cached."""
        name = self.settings["embedding_model"]
        model = self.path(name) if name and self.path(name).is_dir() else name
        key = key_of(embeddings.embed, texts, model, options)
        if (vectors := self.cache.read("embeddings", key)) is None:
            vectors = embeddings.embed(texts, model=str(self.embedding_model()), **options)
            self.cache.write("embeddings", key, vectors)
        return vectors

    def shareable_settings(self) -> dict[str, Any]:
        """The parameters for others to read: word lists by their words, and no path outside the project."""

        def shared(form: Form, name: str) -> str | list[str]:
            path = self.path(name).resolve()
            if form.type in (WORDS.type, WORDS.optional().type) and self.texts and self.texts.settings:
                return self.words(name, self.texts.settings.language)
            if name in DATA_SETS or not (path.exists() or os.path.isabs(name)):
                return name
            return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name

        return map_files({name: value for name, value in self.given.items() if name != "jobs"}, shared)
