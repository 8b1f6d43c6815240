"""A model's tokenizer, without transformers, which takes seconds to import."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tokenizers
from tokenizers import Encoding

from tkr_search.models.batching import Batch, padded

_BACKEND, _FACTS = "tokenizer.json", "tokens.json"


class TokenFacts(NamedTuple):
    pad_id: int
    cls_id: int
    sep_id: int
    sep_token: str
    has_types: bool
    longest: int  # tokens that the encoder has positions for


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer, facts: TokenFacts) -> None:
        self.facts, self._backend = facts, backend
        self._truncating = threading.Lock()  # the backend keeps its truncation as state
        backend.no_padding()

    @classmethod
    def from_transformers(cls, stock: Any, longest: int) -> "Tokenizer":
        """From a tokenizer of transformers."""
        special = stock.pad_token_id, stock.cls_token_id, stock.sep_token_id, stock.sep_token
        has_types = "token_type_ids" in stock.model_input_names
        return cls(stock.backend_tokenizer, TokenFacts(*special, has_types, longest))

    @classmethod
    def load(cls, folder: Path) -> "Tokenizer":
        facts = TokenFacts(**json.loads((folder / _FACTS).read_bytes()))
        return cls(tokenizers.Tokenizer.from_file(str(folder / _BACKEND)), facts)

    def save(self, folder: Path) -> None:
        (folder / _BACKEND).write_bytes(self._backend.to_str().encode())
        (folder / _FACTS).write_text(json.dumps(self.facts._asdict()))

    def pieces(self, texts: Sequence[str]) -> list[Encoding]:
        """Whole, and without special tokens."""
        with self._truncating:
            self._backend.no_truncation()
            return self._backend.encode_batch(texts, add_special_tokens=False)

    def encode(
        self,
        texts: Sequence[str | tuple[str, str]],
        longest: int,
        cut: str = "longest_first",
        stride: int = 0,
    ) -> list[Encoding]:
        """Texts or pairs as the encoder takes them. What is cut off is in each one's `overflowing`."""
        with self._truncating:
            self._backend.enable_truncation(min(longest, self.facts.longest), stride=stride, strategy=cut)
            return self._backend.encode_batch(texts)

    def collate(self, ids: Sequence[list[int]], type_ids: Sequence[list[int]]) -> Batch:
        batch = {
            "input_ids": padded(ids, self.facts.pad_id),
            "attention_mask": padded([[1] * len(row) for row in ids]),
        }
        return batch | {"token_type_ids": padded(type_ids)} if self.facts.has_types else batch
