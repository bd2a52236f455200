"""The form of a study file. papermill would only warn of a misspelt key, and pass a wrong type on.

The defaults stand in the notebooks' parameter cells.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from ..errors import InputError, suggestion

Count = Annotated[int, Field(ge=1)]
Counts = Annotated[list[Annotated[int, Field(ge=1, le=10_000)]], Field(min_length=1)]
Sizes = Annotated[list[Annotated[int, Field(ge=2)]], Field(min_length=1)]
Natural = Annotated[int, Field(ge=0)]
Name = Annotated[str, Field(min_length=1)]

_COUNT = (Count, "a whole number from 1, such as 10")
_OPTIONAL_COUNT = (Count | None, "a whole number from 1, or null")
_COUNTS = (Counts | None, "a list of whole numbers from 1 to 10,000, such as [10, 20]")
_SIZES = (Sizes | None, "a list of whole numbers from 2, such as [10, 20]")
_SWITCH = (bool, "true or false")
_PATH = (Name | None, "a path")
_COLUMN = (Name | None, 'a column name in quotation marks, such as "party"')
_WORDS = (Name | list[str], "a file, a list of words, general or none")

_FILE_SETTINGS = (
    "corpus",
    "reference",
    "metadata",
    "embedding_model",
    "word_vectors",
    "codebook",
    "stop_words",
    "extra_stop_words",
    "keep_words",
    "domain_stop_words",
)

READING: dict[str, tuple[Any, str]] = {
    "text": _COLUMN,
    "label": _COLUMN,
    "id": _COLUMN,
    "work": _COLUMN,
    "metadata": _PATH,
    "lines": (Literal["whole", "documents", "mallet"] | None, "whole, documents or mallet"),
    "encoding": (Name | None, "an encoding, such as windows-1252"),
    "chunk_words": (Annotated[int, Field(ge=20)] | None, "a whole number from 20, or null"),
    "lemmatised": _SWITCH,
    "stop_words": _WORDS,
    "extra_stop_words": _WORDS,
    "keep_words": _WORDS,
    "min_documents": _COUNT,
    "max_share": (Annotated[float, Field(gt=0, le=1)], "a number above 0 and up to 1"),
    "phrases": _SWITCH,
}
SETTINGS: dict[str, tuple[Any, str]] = {
    "study": (
        Annotated[str, Field(pattern=r"^\w([\w .-]*\w)?$")],
        "a folder name of letters, digits, - and _",
    ),
    "corpus": (Name, "a path or the name of a data set"),
    "language": (Name | None, "a language code, such as de"),
    "reading": (dict[str, Any], "a set of options, such as {text: body}"),
    "reference": (Name | None, "a path, the name of a data set, or self"),
    "jobs": (
        Count | Annotated[str, Field(pattern=r"^\w+://|:\d+$")] | None,
        "a number of cores, or an address such as tcp://head:8786",
    ),
    "sweeps": _OPTIONAL_COUNT,
    "topic_counts": _COUNTS,
    "seeds": _OPTIONAL_COUNT,
    "perplexity_seeds": (Natural, "a whole number from 0"),
    "control_topics": (Natural, "a whole number from 0"),
    "optimise_every": (Natural, "a whole number from 0"),
    "chosen_topics": _OPTIONAL_COUNT,
    "chosen_seed": (Natural | None, "a whole number from 0, or null"),
    "group_by": (list[Name] | None, "a list of column names, such as [party, year]"),
    "embedding_model": (Name | None, "a model's name or folder"),
    "whole_documents": _SWITCH,
    "embedding_words": _OPTIONAL_COUNT,
    "n_neighbors": _SIZES,
    "n_components": _SIZES,
    "min_cluster_sizes": _SIZES,
    "min_samples": _COUNTS,
    "selection_methods": (
        Annotated[list[Literal["eom", "leaf"]], Field(min_length=1)],
        "[eom], [leaf] or [eom, leaf]",
    ),
    "umap_seeds": _COUNT,
    "wanted_topics": (
        Annotated[Sizes, Field(min_length=2, max_length=2)] | None,
        "a range, such as [10, 30]",
    ),
    "reassign_outliers": _SWITCH,
    "questions": (list[Name], "a list of files or data sets, such as [questions.csv]"),
    "lda_topics": _COUNTS,
    "comparison_seeds": _COUNT,
    "comparison_tokens": _OPTIONAL_COUNT,
    "word_vectors": _PATH,
    "domain_stop_words": (Name | list[str] | None, "a file or a list of words"),
    "question": (str | None, "a question in quotation marks"),
    "review_topics": _COUNTS,
    "review_models": (list[Name], "a list of files"),
    "include_texts": _SWITCH,
    "codebook": _PATH,
    "image_formats": (list[Literal["png", "svg", "pdf"]], "a list from png, svg and pdf"),
}


def check_settings(
    values: Mapping[str, Any], source: str, forms: Mapping[str, tuple[Any, str]] = SETTINGS
) -> None:
    for name, value in values.items():
        if name not in forms:
            misplaced = "It belongs under reading:." if name in READING else suggestion(str(name), forms)
            raise InputError(f"{source}: there is no setting {name!r}. {misplaced}")
        kind, description = forms[name]
        try:
            TypeAdapter(kind, config=ConfigDict(strict=True)).validate_python(value)
        except ValidationError:
            raise InputError(f"{source}: {name} must be {description}; got {value!r}.") from None
        if name == "reading":
            check_settings(value, f"{source}, under reading", READING)


def locate_files(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make paths that exist beside a study file absolute. Others count from the project's folder."""

    def locate(name: str, value: Any) -> Any:
        if name == "reading":
            return locate_files(value, folder)
        if name in ("questions", "review_models"):
            return [locate("corpus", item) for item in value]
        names_file = (
            name in _FILE_SETTINGS and isinstance(value, str) and value not in ("general", "none", "self")
        )
        return str(folder / value) if names_file and (folder / value).exists() else value

    return {name: locate(name, value) for name, value in values.items()}
