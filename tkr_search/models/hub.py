"""Loading models and tokenizers from the Hugging Face hub or a folder."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars
from safetensors import SafetensorError

from tkr_search.indexing.errors import TkrError
from tkr_search.models.identity import PINNED

# Its reports of unused heads and fresh pointers describe what we do on purpose.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
_log = logging.getLogger("tkr")
_SIZES = {"google/flan-t5-large": " (3.1 GB; --fast goes without it)"}  # of downloads that take minutes


def show_downloads() -> None:
    """Turns on the progress bars of downloads."""
    enable_progress_bars()


@contextmanager
def _progress_bars() -> Iterator[None]:
    were_off = are_progress_bars_disabled()
    enable_progress_bars()
    try:
        yield
    finally:
        if were_off:
            disable_progress_bars()


def from_hub(
    auto_class: Any, name: str, is_incomplete: Callable[[Any], bool] | None = None, **options: Any
) -> Any:
    """Loads a model, config or tokenizer, at its pinned commit if it has one.

    The local copy is used unless it `is_incomplete`, since asking the hub takes seconds.
    """
    options["revision"] = PINNED.get(name)
    try:
        with suppress(OSError):
            cached = auto_class.from_pretrained(name, local_files_only=True, **options)
            if not (is_incomplete and is_incomplete(cached)):
                return cached
        if "AutoModel" not in auto_class.__name__ or Path(name).is_dir():
            return auto_class.from_pretrained(name, **options)
        _log.warning("Downloading %s%s; this happens once.", name, _SIZES.get(name, ""))
        with _progress_bars() if name in _SIZES else nullcontext():
            return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError, HFValidationError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0][:160]
        raise TkrError(
            f"Cannot load the model {name}; check its name and your connection to huggingface.co, "
            f"or give a folder that holds it ({cause})"
        ) from error


def load_config(name: str) -> Any:
    return from_hub(transformers.AutoConfig, name)


def _is_made_up(tokenizer: Any) -> bool:
    """Whether it is the almost empty tokenizer that transformers makes up when the files are missing."""
    return len(tokenizer) <= len(tokenizer.all_special_ids) + 1


def load_tokenizer(name: str) -> Any:
    tokenizer = from_hub(transformers.AutoTokenizer, name, is_incomplete=_is_made_up)
    if _is_made_up(tokenizer):
        raise TkrError(f"The model {name} has no tokenizer; put its tokenizer.json or vocabulary beside it.")
    return tokenizer


def load_vocabulary(name: str) -> list[str]:
    """Gives a model's tokens in the order of their ids."""
    vocabulary = load_tokenizer(name).get_vocab()
    return sorted(vocabulary, key=vocabulary.get)


def longest_input(config: Any, wanted: int) -> int:
    """Gives `wanted`, or as many tokens as the encoder has positions for, less two for RoBERTa's padding."""
    positions = getattr(config, "max_position_embeddings", 0)
    return min(wanted, positions - 2) if positions > 2 else wanted
