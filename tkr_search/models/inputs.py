"""A network's inputs as arrays, and a tokenizer that needs no transformers, which takes seconds to import."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy
import tokenizers
from tokenizers import Encoding

T = TypeVar("T")
R = TypeVar("R")
Item = TypeVar("Item", bound=Sized)  # its length is its number of tokens
Batch = dict[str, numpy.ndarray]
Collate = Callable[[list[Item]], Batch]
Decode = Callable[[list[numpy.ndarray], list[Item]], Sequence[R]]
_BACKEND, _FACTS = "tokenizer.json", "tokens.json"


def padded(rows: Sequence[Sequence[float]], value: float = 0) -> numpy.ndarray:
    """Pads rows with `value` into one array, of floats if `value` is a float and else of integers."""
    width = max(map(len, rows))
    kind = numpy.float32 if isinstance(value, float) else numpy.int64
    return numpy.array([[*row, *[value] * (width - len(row))] for row in rows], kind)


def map_ahead(prepare: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Yields `prepare` of each item, while another thread already prepares the next one."""
    if len(items) < 2:
        yield from map(prepare, items)
        return
    with ThreadPoolExecutor(1) as helper:
        pending = helper.submit(prepare, items[0])
        for item in items[1:]:
            ready, pending = pending.result(), helper.submit(prepare, item)
            yield ready
        yield pending.result()


class Reply(NamedTuple):
    """What a model wrote to a prompt, and how likely it finds that."""

    text: str
    probability: float


class TokenFacts(NamedTuple):
    """A tokenizer's special tokens, and what its encoder accepts."""

    pad_id: int
    cls_id: int
    sep_id: int
    sep_token: str
    has_types: bool
    longest: int  # tokens that the encoder has positions for


class Tokenizer:
    """Turns texts into an encoder's inputs. Threads may share it."""

    def __init__(self, backend: tokenizers.Tokenizer, facts: TokenFacts) -> None:
        self.facts, self._backend = facts, backend
        self._truncating = threading.Lock()  # the backend keeps its truncation as state
        backend.no_padding()

    @classmethod
    def from_transformers(cls, stock: Any, longest: int) -> "Tokenizer":
        """Wraps a tokenizer of transformers, for inputs of at most `longest` tokens."""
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
        """Tokenizes texts whole, without special tokens."""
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
        """Tokenizes texts or pairs for the encoder. What is cut off is in each one's `overflowing`."""
        with self._truncating:
            self._backend.enable_truncation(min(longest, self.facts.longest), stride=stride, strategy=cut)
            return self._backend.encode_batch(texts)

    def join(self, tokens: Sequence[str]) -> str:
        """Gives the text that the tokens spell, without special ones."""
        ids = (self._backend.token_to_id(token) for token in tokens)
        return self._backend.decode([each for each in ids if each is not None]).strip()

    def collate(self, ids: Sequence[list[int]], type_ids: Sequence[list[int]]) -> Batch:
        """Pads tokenized texts into a batch."""
        batch = {
            "input_ids": padded(ids, self.facts.pad_id),
            "attention_mask": padded([[1] * len(row) for row in ids]),
        }
        return batch | {"token_type_ids": padded(type_ids)} if self.facts.has_types else batch
