"""From the name of a reader to the reader."""

from dataclasses import replace
from pathlib import Path

from indexing.errors import TkrError
from tkr_search.models.hub import load_config, load_tokenizer
from tkr_search.models.int8 import in_int8
from tkr_search.models.saved import is_saved_model, open_saved, reader_folder
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.generative import GenerativeReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Reader
from tkr_search.reader.settings import ReaderSettings

# The two layers that the default reader misses least, and its calibration without them, on validation data.
_SKIPPED_WHEN_FAST = (10, 8)
_CALIBRATION_WHEN_FAST = (1.004, -0.1616)


def load_extractive(folder: str | Path, device: str = "auto") -> ExtractiveReader:
    saved = open_saved(folder, "reader")
    network = ReaderNetwork(saved.encoder, ReaderSettings(**saved.settings))
    saved.load_into(network)
    return ExtractiveReader(network, load_tokenizer(saved.encoder), device)


def load_reader(name: str | Path, device: str = "auto", *, int8: bool = False, fast: bool = False) -> Reader:
    reader = _load(reader_folder(name), device)
    if fast and name == "default" and isinstance(reader, ExtractiveReader):
        for layer in _SKIPPED_WHEN_FAST:
            del reader.network.encoder.encoder.layer[layer]
        reader.settings = replace(reader.settings, calibration=_CALIBRATION_WHEN_FAST)
    if int8 and isinstance(reader, ExtractiveReader):
        reader.network.encoder = in_int8(reader.network.encoder, reader.tokenizer)
    return reader


def _load(name: str, device: str) -> Reader:
    if is_saved_model(name):
        return load_extractive(name, device)
    config = load_config(name)
    if config.is_encoder_decoder:
        return GenerativeReader(name, device)
    if not any(architecture.endswith("ForQuestionAnswering") for architecture in config.architectures or ()):
        raise TkrError(
            f"{name} has not learned to answer; train it with `tkr train reader --encoder {name}`."
        )
    # It has no trained fusion, so it answers as the model itself does, in people's wording.
    return ExtractiveReader(
        ReaderNetwork(name, ReaderSettings(knowledge="none")), load_tokenizer(name), device
    )
