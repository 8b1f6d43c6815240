"""From the name of a reader to the reader."""

from dataclasses import replace
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import load_config, load_tokenizer
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import is_saved_model, open_saved, reader_folder
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.generative import GenerativeReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Reader
from tkr_search.reader.settings import ReaderSettings

# The two layers that the default reader misses least, and its calibration without them, on validation data.
_SKIPPED_WHEN_FAST = (10, 8)
_CALIBRATION_WHEN_FAST = (1.004, -0.1616)


def load_extractive(folder: str | Path, runtime: Runtime = DEFAULT_RUNTIME) -> ExtractiveReader:
    saved = open_saved(folder, "reader")
    network = ReaderNetwork(saved.encoder, ReaderSettings(**saved.settings))
    saved.load_into(network)
    return ExtractiveReader(network, load_tokenizer(saved.encoder), runtime)


def load_reader(name: str | Path, runtime: Runtime = DEFAULT_RUNTIME, *, fast: bool = False) -> Reader:
    reader = _load(reader_folder(name), runtime)
    if fast and name == "default" and isinstance(reader, ExtractiveReader):
        for layer in _SKIPPED_WHEN_FAST:
            del reader.network.encoder.encoder.layer[layer]
        reader.settings = replace(reader.settings, calibration=_CALIBRATION_WHEN_FAST)
    if isinstance(reader, ExtractiveReader):
        reader.network.encoder = runtime.for_inference(reader.network.encoder, reader.tokenizer)
    return reader


def _load(name: str, runtime: Runtime) -> Reader:
    if is_saved_model(name):
        return load_extractive(name, runtime)
    config = load_config(name)
    if config.is_encoder_decoder:
        return GenerativeReader(name, runtime)
    if not any(architecture.endswith("ForQuestionAnswering") for architecture in config.architectures or ()):
        raise TkrError(
            f"{name} has not learned to answer; train it with `tkr train reader --encoder {name}`."
        )
    # It has no trained fusion, so it answers as the model itself does, in people's wording.
    return ExtractiveReader(
        ReaderNetwork(name, ReaderSettings(knowledge="none")), load_tokenizer(name), runtime
    )
