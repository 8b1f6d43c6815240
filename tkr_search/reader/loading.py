"""From the name of a reader to the reader."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.models.inputs import Batch, Tokenizer
from tkr_search.models.protocol import Blueprint
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import SavedModel, is_saved_model, open_saved, reader_folder
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.inputs import InputBuilder
from tkr_search.reader.protocol import Query, Reader
from tkr_search.reader.settings import ReaderSettings

# The two layers that the default reader misses least, and its calibration without them, on validation data.
_SKIPPED_WHEN_FAST = (10, 8)
_CALIBRATION_WHEN_FAST = (1.004, -0.1616)
_SAMPLE = Query("Who is it?", "It is Ada", [("river tarrow", 1.0), ("bridge", 0.5)])


def _extractive(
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

    def sample(tokenizer: Tokenizer) -> Batch:
        inputs = InputBuilder(tokenizer, settings)
        return inputs.collate(inputs.build([_SAMPLE])[1][:1])

    blueprint = Blueprint(
        f"reader without {skipped}", encoder, network, sample, saved.folder if saved else None
    )
    return ExtractiveReader(runtime.load(blueprint), settings)


def _stock(name: str, runtime: Runtime) -> Reader:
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
    return _extractive(name, ReaderSettings(knowledge="none"), runtime)


def load_reader(name: str | Path, runtime: Runtime = DEFAULT_RUNTIME, *, fast: bool = False) -> Reader:
    if not is_saved_model(folder := reader_folder(name)):
        return _stock(folder, runtime)
    saved = open_saved(folder, "reader")
    settings = ReaderSettings(**saved.settings)
    if not (fast and name == "default"):
        return _extractive(saved.encoder, settings, runtime, saved)
    settings = replace(settings, calibration=_CALIBRATION_WHEN_FAST)
    return _extractive(saved.encoder, settings, runtime, saved, _SKIPPED_WHEN_FAST)
