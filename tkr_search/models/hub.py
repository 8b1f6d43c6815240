"""Loading from the Hugging Face hub or a folder."""

import logging
from typing import Any

import transformers
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError

from tkr_search.indexing.errors import TkrError

# Its reports of unused heads and fresh pointers describe what we do on purpose.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
_log = logging.getLogger("tkr")

# The default models, each at one commit: an adapter or a threshold fits only the weights it was made on.
PINNED = {
    "albert/albert-base-v2": "8e2f239c5f8a2c0f253781ca60135db913e5c80c",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def from_hub(auto_class: Any, name: str, **options: Any) -> Any:
    """Loads a model, config or tokenizer, at its pinned commit if it has one. The local cache comes first,
    since asking the hub takes seconds."""
    options["revision"] = PINNED.get(name)
    try:
        try:
            return auto_class.from_pretrained(name, local_files_only=True, **options)
        except OSError:
            if "AutoModel" in auto_class.__name__:
                _log.warning("Downloading %s; this happens once.", name)
            return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError, HFValidationError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0][:160]
        raise TkrError(
            f"Cannot load the model {name}; check its name and your connection to huggingface.co, "
            f"or give a folder that holds it ({cause})"
        ) from error


def load_config(name: str) -> Any:
    return from_hub(transformers.AutoConfig, name)


def load_tokenizer(name: str) -> Any:
    config = load_config(name)
    tokenizer = from_hub(transformers.AutoTokenizer, name, config=config)
    # From a cache that holds only the config, transformers makes up one of special tokens and a word mark.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=PINNED.get(name))
    return tokenizer


def load_vocabulary(name: str) -> list[str]:
    vocabulary = from_hub(transformers.AutoTokenizer, name).get_vocab()
    return sorted(vocabulary, key=vocabulary.get)


def longest_input(config: Any, wanted: int) -> int:
    """`wanted` tokens, or fewer if the encoder has no positions for them. RoBERTa spends two on padding."""
    positions = getattr(config, "max_position_embeddings", 0)
    return min(wanted, positions - 2) if positions > 2 else wanted
