"""Loading a reader by its name or folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.models.loading import Blueprint, load_model
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import SavedModel, is_saved_model, open_saved, reader_folder
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.head import reader_head
from tkr_search.reader.protocol import PostReader
from tkr_search.reader.settings import ReaderSettings

# The two layers that the default reader misses least, and its calibration without them, on validation data.
_SKIPPED_WHEN_FAST = (10, 8)
_CALIBRATION_WHEN_FAST = (1.004, -0.1616)


def _load_extractive(
    encoder: str,
    settings: ReaderSettings,
    runtime: Runtime,
    saved: SavedModel | None = None,
    skipped: tuple[int, ...] = (),
) -> ExtractiveReader:
    def network() -> Any:
        from tkr_search.models.weights import load_weights
        from tkr_search.reader.network import ReaderNetwork

        built = ReaderNetwork(encoder, settings)
        if saved:
            load_weights(saved, built)
        for layer in skipped:
            del built.encoder.encoder.layer[layer]
        return built

    blueprint = Blueprint(
        f"reader without {skipped}",
        encoder,
        network,
        partial(reader_head, settings),
        saved.folder if saved else None,
        settings.needs_word_vectors,
    )
    return ExtractiveReader(load_model(blueprint, runtime), settings)


def _load_stock(name: str, runtime: Runtime) -> PostReader:
    from tkr_search.models.hub import load_config
    from tkr_search.reader.generative import GenerativeReader

    config = load_config(name)
    if config.is_encoder_decoder:
        return GenerativeReader(name, runtime)
    if not any(architecture.endswith("ForQuestionAnswering") for architecture in config.architectures or ()):
        raise TkrError(
            f"{name} has not learned to answer; train it with `tkr train reader --encoder {name}`."
        )
    # It has no trained fusion, so it answers as the model itself does, in people's wording.
    return _load_extractive(name, ReaderSettings(knowledge="none"), runtime)


def load_reader(name: str | Path, runtime: Runtime = DEFAULT_RUNTIME, *, fast: bool = False) -> PostReader:
    """Loads "default", a folder from `tkr train reader`, or a Hugging Face model that answers questions.

    `fast` skips two layers of the default reader.
    """
    if not is_saved_model(folder := reader_folder(name)):
        return _load_stock(folder, runtime)
    saved = open_saved(folder, "reader")
    settings = ReaderSettings(**saved.settings)
    if not (fast and name == "default"):
        return _load_extractive(saved.encoder, settings, runtime, saved)
    settings = replace(settings, calibration=_CALIBRATION_WHEN_FAST)
    return _load_extractive(saved.encoder, settings, runtime, saved, _SKIPPED_WHEN_FAST)
