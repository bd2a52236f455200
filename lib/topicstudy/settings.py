"""Every setting, declared once. The checks, the study file of ``init``, the notebooks' parameter cells and
the manual's tables all come from here. papermill would only warn of a misspelt key, and pass a wrong type on.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from .errors import InputError, suggestion

Name = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Counts = Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], Field(min_length=1)]
Sizes = Annotated[list[Annotated[int, Field(ge=2)]], Field(min_length=1)]


class Form(NamedTuple):
    type: Any
    words: str  # its examples are valid both in a study file and in Python
    names_file: bool = False

    def optional(self) -> "Form":
        return self._replace(type=self.type | None)


class Setting(NamedTuple):
    form: Form
    default: Any
    help: str


def one_of(*choices: str) -> Form:
    return Form(Literal[choices], f"one of {', '.join(map(json.dumps, choices))}")


def some_of(*choices: str, least: int = 0) -> Form:
    chosen = Annotated[list[Literal[choices]], Field(min_length=least)]  # type: ignore[valid-type]
    return Form(chosen, f"a list from {json.dumps(choices)}")


COUNT = Form(Count, "a whole number from 1")
NATURAL = Form(Annotated[int, Field(ge=0)], "a whole number from 0")
COUNTS = Form(Counts, "a list of whole numbers from 1 to 10,000, such as [10, 20]")
SIZES = Form(Sizes, "a list of whole numbers from 2, such as [10, 20]")
RANGE = Form(Annotated[Sizes, Field(min_length=2, max_length=2)] | None, "a range, such as [10, 30]")
SHARE = Form(Annotated[float, Field(gt=0, le=1)], "a number above 0 and up to 1")
SWITCH = Form(bool, "True or False")
TEXT = Form(Name | None, "text in quotation marks")
COLUMN = Form(Name | int | None, 'the name of a column, such as "body"')
COLUMNS = Form(list[Name] | None, 'a list of column names, such as ["party", "year"]')
FILE = Form(Name, "a path or a name in quotation marks", names_file=True)
FILES = Form(list[Name], 'a list of files, such as ["first.csv"]', names_file=True)
WORDS = Form(Name | list[str], 'a file, or a list such as ["chapter", "page"]', names_file=True)
FOLDER = Form(
    Annotated[str, Field(pattern=r"^\w([\w .-]*\w)?$")], "a folder name of letters, digits, - and _"
)
JOBS = Form(
    Count | Annotated[str, Field(pattern=r"^\w+://|:\d+$")] | None,
    'a number of cores, or an address such as "tcp://head:8786"',
)
CHUNK = Form(Annotated[int, Field(ge=20)] | None, "a whole number from 20")
OPTIONS = Form(dict[str, Any], 'a set of options, such as {"text": "body"}')
NOT_FILES = ("general", "none", "self")
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

READING = {
    "text": Setting(COLUMN, None, "The column with the texts; without a header, its number"),
    "label": Setting(COLUMN, None, "The column with known classes; subfolders count as classes too"),
    "id": Setting(COLUMN, None, "The column that names the documents"),
    "work": Setting(COLUMN, None, "A column whose values mark documents that belong together"),
    "metadata": Setting(FILE.optional(), None, "A table to join to the documents by id or file name"),
    "lines": Setting(
        one_of("whole", "documents", "mallet").optional(),
        None,
        "For text files: whole, documents (one on each line) or mallet",
    ),
    "encoding": Setting(TEXT, None, "For files that are not Unicode; else the language's Windows code page"),
    "chunk_words": Setting(CHUNK, 1000, "Works over five times as long are cut into parts of this length"),
    "lemmatised": Setting(SWITCH, False, "The texts are already lemmas, separated by spaces"),
    "stop_words": Setting(
        WORDS, "general", "The words to remove: general (function words), none, a file or a list"
    ),
    "extra_stop_words": Setting(WORDS, [], "A file or list to add to the stop words"),
    "keep_words": Setting(WORDS, [], "A file or list of words that stay exactly as written"),
    "min_documents": Setting(COUNT, 1, "Drop words that are found in fewer documents"),
    "max_share": Setting(SHARE, 1.0, "Drop words that are found in a larger share of the documents"),
    "phrases": Setting(SWITCH, False, "Join frequent pairs of words, such as new_york"),
}
COMMON = {
    "study": Setting(FOLDER, "demo", "Results go to figures/<study>/"),
    "corpus": Setting(FILE, "wikipedia-demo", "Your file, folder or archive, or the name of a data set"),
    "language": Setting(TEXT, None, "The language of your texts, such as de, en or fi"),
    "reading": Setting(
        OPTIONS, {}, 'How to read them, such as {"text": "body", "extra_stop_words": ["said"]}'
    ),
    "reference": Setting(FILE.optional(), None, "Texts to count coherence in; else the data set's, or self"),
    "include_texts": Setting(SWITCH, True, "Quote the documents in the report and in the coders' pages"),
    "jobs": Setting(JOBS, None, "Cores to use, or a Dask scheduler's address; else all cores"),
    "image_formats": Setting(some_of("png", "svg", "pdf"), ["png", "svg"], "Add pdf for print"),
    "first_page": Setting(one_of("results", "papers"), "results", "The report opens on results, or papers"),
}
TOPIC_COUNT = {
    "granularity": Setting(one_of("broad", "medium", "fine"), "medium", "Broad, medium or fine core topics"),
    "chosen_topics": Setting(COUNT.optional(), None, "Keep a single run with this K as the chosen model"),
    "chosen_seed": Setting(NATURAL.optional(), None, "That run's seed; else the most typical run"),
    "topic_counts": Setting(COUNTS.optional(), None, "The values of K to compare; else scaled to the corpus"),
    "seeds": Setting(COUNT.optional(), None, "Random starts for each K; else 5, or 3 above 300,000 tokens"),
    "sweeps": Setting(
        COUNT.optional(), None, "Passes of the sampler; else 1,000, or fewer after a head start"
    ),
    "optimise_every": Setting(NATURAL, 0, "Refit the priors every so many sweeps, as MALLET can; 0 is never"),
    "perplexity_seeds": Setting(NATURAL, 1, "Random starts for held-out perplexity; 0 skips it"),
    "control_topics": Setting(
        NATURAL.optional(), None, "Topics in each control group; else 120, or 0 above 50,000 tokens"
    ),
}
BERTOPIC = {
    "embedding_model": Setting(FILE.optional(), EMBEDDING_MODEL, "A hub model or a folder"),
    "whole_documents": Setting(SWITCH, True, "Embed all pieces of a text, and not only its opening"),
    "embedding_words": Setting(
        COUNT.optional(), 150_000, "Texts with more words than this are embedded word by word"
    ),
    "n_neighbors": Setting(SIZES.optional(), None, "UMAP's neighbourhood sizes; else 15 and 30"),
    "n_components": Setting(SIZES.optional(), None, "UMAP's dimensions; else 2 and 5"),
    "umap_seeds": Setting(COUNT, 2, "Random starts for each map"),
    "min_cluster_sizes": Setting(
        SIZES.optional(), None, "HDBSCAN's; else six from 0.5% to 5% of the documents"
    ),
    "min_samples": Setting(COUNTS.optional(), None, "HDBSCAN's; else 1, 5, 10 and 20"),
    "selection_methods": Setting(
        some_of("eom", "leaf", least=1), ["eom", "leaf"], "The most lasting clusters, and the finest"
    ),
    "wanted_topics": Setting(RANGE, None, "A range to choose from, such as [10, 30]; else a medium number"),
    "reassign_outliers": Setting(SWITCH, False, "Give each outlier to its nearest topic, and flag it"),
}
COMPARISON = {
    "questions": Setting(FILES, [], "Files of questions; else sentences are taken out of the documents"),
    "comparison_tokens": Setting(
        COUNT.optional(), 80_000, "Without questions, sample down to this many tokens"
    ),
    "lda_topics": Setting(COUNTS, [10, 20, 40, 80], "The values of K for LDA"),
    "comparison_seeds": Setting(COUNT, 2, "Random starts for each model"),
    "word_vectors": Setting(
        FILE.optional(), None, "A word2vec or GloVe file for Gaussian LDA; else learnt here"
    ),
    "domain_stop_words": Setting(WORDS.optional(), None, "A file or list; else the 30 most widespread words"),
    "question": Setting(Form(str | None, TEXT.words), None, "The question that the search box starts with"),
}
REVIEW = {
    "review_topics": Setting(COUNTS.optional(), None, "Values of K to review; else the chosen models"),
    "review_models": Setting(FILES, [], "Saved models (.zip) or MALLET states (.gz) to review"),
    "codebook": Setting(FILE.optional(), None, "Your own classes, as a YAML file; else Makkonen's"),
    "intrusion_topics": Setting(NATURAL, 50, "Topics of each model in the word-intrusion test"),
    "intrusion_passages": Setting(NATURAL, 15, "Passages for each model in the topic-intrusion test"),
    "intrusion_seed": Setting(NATURAL, 0, "Another seed gives another intrusion test"),
}
FINDINGS = {
    "group_by": Setting(COLUMNS, None, "Metadata columns to set against the topics; else the usual ones"),
    "formula": Setting(TEXT, None, 'The same as a formula, such as "party + year"'),
    "cluster": Setting(TEXT, None, "The column that is the unit of evidence; else it is found"),
}
GROUPS = {
    "All notebooks": COMMON,
    "1. How many topics?": TOPIC_COUNT,
    "2. Tuning BERTopic": BERTOPIC,
    "3. Which model finds the right document?": COMPARISON,
    "4. Reading the topics": REVIEW,
    "5. From topics to findings": FINDINGS,
}
SETTINGS = {name: setting for group in GROUPS.values() for name, setting in group.items()}


def check_settings(values: Mapping[str, Any], source: str, known: Mapping[str, Setting] = SETTINGS) -> None:
    for name, value in values.items():
        if name not in known:
            hint = suggestion(str(name), known)
            if name in READING:
                hint = f'It belongs under reading, as in {{"{name}": …}}.'
            raise InputError(f"{source}: there is no setting {name!r}. {hint}")
        form = known[name].form
        try:
            TypeAdapter(form.type, config=ConfigDict(strict=True)).validate_python(value)
        except ValidationError:
            raise InputError(f"{source}: {name} must be {form.words}; got {value!r}.") from None
        if name == "reading":
            check_settings(value, f"{source}, under reading", READING)


def map_files(
    values: Mapping[str, Any], change: Callable[[Form, str], object], known: Mapping[str, Setting] = SETTINGS
) -> dict:
    """The values, with ``change(form, name)`` in place of every name that may be a file's."""

    def changed(name: str, value: Any) -> Any:
        if name == "reading":
            return map_files(value, change, READING)
        if name not in known or not known[name].form.names_file:
            return value
        form = known[name].form
        if form is FILES:
            return [change(form, one) for one in value]
        return change(form, value) if isinstance(value, str) and value not in NOT_FILES else value

    return {name: changed(name, value) for name, value in values.items()}


def beside(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make paths that exist in ``folder`` absolute. Others count from the project's folder."""
    return map_files(values, lambda _, name: str(folder / name) if (folder / name).exists() else name)
