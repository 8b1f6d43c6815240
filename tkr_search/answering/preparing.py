"""Getting every model onto the disk before a question needs it."""

from collections.abc import Callable
from pathlib import Path

from tkr_search.knowledge.extractor import HashtagExtractor
from tkr_search.models.hub import show_downloads
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.loading import load_reader


def model_loaders(
    reader: str, extractor: Path | None, device: str, fast: bool, int8: bool
) -> dict[str, Callable[[], object]]:
    """For each model that an `Answerer` with those arguments uses, by its job: a call that loads it,
    and shows the progress of its download."""
    show_downloads()
    runtime = Runtime(device, int8)
    return {
        "the reader": lambda: load_reader(reader, runtime, fast=fast),
        "the hashtag extractor": lambda: HashtagExtractor.load(extractor, runtime),
        "the embedder": lambda: SearchModels(runtime).embedder,
        "the reranker": lambda: SearchModels(runtime).cross_encoder,
        "the model for yes or no": lambda: SearchModels(runtime).entailment,
    }
