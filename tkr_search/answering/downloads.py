"""Getting every model onto the disk before a question needs it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tkr_search.knowledge.extractor import HashtagExtractor
from tkr_search.models.hub import show_downloads
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.models.writers import load_writer
from tkr_search.reader.loading import load_reader


def model_loaders(
    reader: str, second_reader: str, extractor: Path | None, device: str, fast: bool, int8: bool
) -> dict[str, Callable[[], object]]:
    """For each model that an `Answerer` with those arguments uses, by its job: a call that loads it,
    and shows the progress of its download."""
    show_downloads()
    loaders: dict[str, Callable[[Runtime], object]] = {
        "the reader": lambda runtime: load_reader(reader, runtime, fast=fast),
        "the hashtag extractor": lambda runtime: HashtagExtractor.load(extractor, runtime),
        "the embedder": lambda runtime: SearchModels(runtime).embedder,
        "the reranker": lambda runtime: SearchModels(runtime).cross_encoder,
        "the entailment model": lambda runtime: SearchModels(runtime).entailment,
    }
    if not fast and second_reader != "none":
        loaders["the second reader"] = partial(load_writer, second_reader)

    def prepare(load: Callable[[Runtime], object]) -> None:
        load(Runtime(device))  # a converted model alone would not outlast an upgrade
        load(Runtime(device, int8))

    return {job: partial(prepare, load) for job, load in loaders.items()}
