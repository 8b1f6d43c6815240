"""Which weights a model's name stands for."""

import hashlib
from pathlib import Path

from tkr_search.indexing.post import digest

# The default models, each at one commit: an adapter or a threshold fits only the weights it was made on.
PINNED = {
    "albert/albert-base-v2": "8e2f239c5f8a2c0f253781ca60135db913e5c80c",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def weights_identity(name: str | Path) -> str:
    """Gives a text that changes with the weights: a digest of a folder, or a hub name and its commit."""
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).iterdir() if path.is_file())
        return digest(*(f"{path.name} {_file_digest(path)}" for path in files))
    if name in PINNED:
        return f"{name} {PINNED[name]}"
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        return f"{name} {try_to_load_from_cache(str(name), 'config.json')}"  # its path has the commit
    except HFValidationError:  # loading it will say so
        return str(name)


def is_downloaded(name: str) -> bool:
    """Whether a model is a folder, or its weights are in the hub's cache."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    files = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
    try:
        return Path(name).is_dir() or any(
            isinstance(try_to_load_from_cache(name, file, revision=PINNED.get(name)), str) for file in files
        )
    except HFValidationError:
        return False
