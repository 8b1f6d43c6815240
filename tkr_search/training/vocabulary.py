"""Adds words to an encoder and its tokenizer, as TweetBERT v2 does."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import regex
import torch
from tokenizers import models

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import read_lines
from tkr_search.indexing.files.json_records import parse_at
from tkr_search.models.hub import load_vocabulary

_WORD = regex.compile(r"(?<!\S)\p{L}{3,30}(?![\p{L}\p{N}])")
_ENTRY = regex.compile(r"[\p{L}\p{M}\p{N}]{2,50}")
_TAG_MARK = regex.compile(r"^[#@](?=\w)")
_WORD_START_MARKS = ("▁", "Ġ")  # SentencePiece's and byte-level BPE's
_FEWEST_USES = 3


def _file_entries(path: Path) -> list[str]:
    try:
        lines = list(read_lines(path))
        if path.suffix.lower() != ".json":
            return [_TAG_MARK.sub("", line.split()[0]) for line in lines]
        document, _ = parse_at("".join(lines).lstrip())
        entries = (
            document["model"]["vocab"]
            if isinstance(document, dict) and "added_tokens" in document
            else document
        )
        return [entry if isinstance(entry, str) else str(entry[0]) for entry in entries]
    except (TkrError, ValueError, LookupError, TypeError) as error:
        raise TkrError(
            f"{path} is no vocabulary; give UTF-8 text with a word on each line, or a tokenizer.json."
        ) from error


def read_vocabulary(name: str) -> list[str]:
    """The entries that open a word, from a file, or from a tokenizer on the hub or in a folder."""
    entries = _file_entries(Path(name)) if Path(name).is_file() else load_vocabulary(name)
    marked = [entry[1:] for entry in entries if entry.startswith(_WORD_START_MARKS)]
    if not (words := list(filter(_ENTRY.fullmatch, marked if len(marked) > len(entries) / 5 else entries))):
        raise TkrError(f"{name} holds no words; give a tokenizer, or a file with a word on each line.")
    return words


def common_words(texts: Iterable[str], tokenizer: Any) -> list[str]:
    """The words that the texts use three times or more, the most used first."""
    normalize = _normalizer(tokenizer)
    counts = Counter(word for text in texts for word in _WORD.findall(normalize(text)))
    return [word for word, count in counts.most_common() if count >= _FEWEST_USES]


def _normalizer(tokenizer: Any) -> Any:
    normalizer = tokenizer.backend_tokenizer.normalizer
    return normalizer.normalize_str if normalizer else str


def _split_words(tokenizer: Any, words: Iterable[str], most: int | None) -> dict[str, list[int]]:
    """The words that the tokenizer cuts into known pieces, spelled as entries, with those pieces."""
    backend, normalize = tokenizer.backend_tokenizer, _normalizer(tokenizer)
    found: dict[str, list[int]] = {}
    for word in words:
        if len(found) == most:
            break
        entries = backend.pre_tokenizer.pre_tokenize_str(normalize(word))
        pieces = tokenizer.encode(word, add_special_tokens=False)
        if len(entries) == 1 and len(pieces) > 1 and tokenizer.unk_token_id not in pieces:
            found[entries[0][0]] = pieces
    return {entry: pieces for entry, pieces in found.items() if backend.token_to_id(entry) is None}


def extend_vocabulary(model: Any, tokenizer: Any, words: Iterable[str], most: int | None = None) -> int:
    """Adds up to `most` words to a model and its tokenizer, and returns how many were new.

    A word's embedding starts as the mean of the pieces that it replaces. Words go into the tokenizer's own
    model: `add_tokens` would match them before the text is cut into words, and so put a stray word start
    before the punctuation that follows one.
    """
    backend, size = tokenizer.backend_tokenizer, len(tokenizer)
    spec = json.loads(backend.to_str())["model"]
    if spec["type"] not in ("WordPiece", "Unigram") or len(spec["vocab"]) != size:
        raise TkrError(
            "Words can be added only to a plain WordPiece or Unigram vocabulary, such as BERT's or ALBERT's; "
            "choose another --encoder, or give --new-words 0."
        )
    new = _split_words(tokenizer, words, most)
    if spec.pop("type") == "WordPiece":
        backend.model = models.WordPiece(
            **spec | {"vocab": spec["vocab"] | {e: at for at, e in enumerate(new, size)}}
        )
    else:  # just likelier than its pieces, so that it wins only where they did
        scored = [(entry, math.fsum(spec["vocab"][at][1] for at in ids) + 0.01) for entry, ids in new.items()]
        backend.model = models.Unigram(
            [*map(tuple, spec["vocab"]), *scored], spec["unk_id"], spec["byte_fallback"]
        )
    model.resize_token_embeddings(size + len(new), mean_resizing=False)
    output = model.get_output_embeddings()
    with torch.no_grad():
        for table in (model.get_input_embeddings().weight, output.weight, output.bias):
            for at, pieces in enumerate(new.values(), size) if table is not None else ():
                table[at] = table[pieces].mean(dim=0)
    return len(new)
