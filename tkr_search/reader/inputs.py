"""Turning questions and posts into the reader's arrays, for training and for answering."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy

from tkr_search.models import spans
from tkr_search.models.inputs import Batch, Tokenizer, padded
from tkr_search.reader.passage import Passage, make_passage
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import ReaderSettings

_WINDOW_TOKENS = 320
_TOKENS_PER_CONCEPT = 8


@dataclass
class Concepts:
    """A query's concepts as tokens (Eq. 5), and for each row of Eq. 7 its tokens, score and concept."""

    token_ids: list[int]
    members: list[range]
    scores: list[float]
    owners: list[int]


@dataclass
class ReaderInput:
    """One window of a post with its question and concepts. `query` is the question's index."""

    query: int
    window: spans.Window
    concepts: Concepts
    in_question: list[bool]  # for each token
    answering_concepts: Collection[int] = ()  # to learn

    def __len__(self) -> int:
        return len(self.window)


class InputBuilder:
    """Tokenizes queries as a reader with these settings takes them."""

    def __init__(self, tokenizer: Tokenizer, settings: ReaderSettings) -> None:
        self._tokenizer, self._settings = tokenizer, settings
        self._window = min(tokenizer.facts.longest, _WINDOW_TOKENS)
        self._room_for_concepts = self._window // 5 * settings.concept_answers
        self._comma = tokenizer.pieces([","])[0].ids[:1]
        self._concept_tokens = lru_cache(maxsize=1 << 14)(self._tokenize_concept)

    def _tokenize_concept(self, concept: str) -> list[int]:
        # To a cased tokenizer, " Calgary" is a city and " calgary" three scraps.
        spelling = concept.title() if self._settings.concept_answers else concept
        return self._tokenizer.pieces([f" {spelling}"])[0].ids[:_TOKENS_PER_CONCEPT]

    def _concepts(self, query: Query) -> Concepts:
        is_listed = self._settings.concept_answers
        built = Concepts(
            [self._tokenizer.facts.sep_id if is_listed else self._tokenizer.facts.cls_id], [], [], []
        )
        chosen = query.concepts[: self._settings.k] if self._settings.knowledge == "fusion" else ()
        room = self._room_for_concepts or self._window
        # Scores shrink as a topic grows, so they are taken relative to the topic's best.
        best = max((abs(score) for _, score in chosen), default=0.0) or 1.0
        for owner, (concept, score) in enumerate(chosen):
            if is_listed and owner and len(built.token_ids) < room:
                built.token_ids += self._comma
            first = len(built.token_ids)
            built.token_ids += self._concept_tokens(concept)[: max(0, room - first)]
            tokens = range(first, len(built.token_ids))
            rows = (
                [tokens] if self._settings.word_aggregation else [range(token, token + 1) for token in tokens]
            )
            built.members += rows
            built.scores += [score / best] * len(rows)
            built.owners += [owner] * len(rows)
        return built

    def _input(
        self, query: int, window: spans.Window, concepts: Concepts, in_question: list[bool]
    ) -> ReaderInput:
        """Makes a window's input. With `concept_answers`, the concepts are listed after the post."""
        if self._settings.concept_answers and concepts.members:
            shift, listed = len(window), concepts.token_ids
            window.input_ids = [*window.input_ids, *listed]
            window.token_type_ids = [*window.token_type_ids, *window.token_type_ids[-1:] * len(listed)]
            members = [range(row.start + shift, row.stop + shift) for row in concepts.members]
            concepts, in_question = replace(concepts, members=members), in_question + [False] * len(listed)
        return ReaderInput(query, window, concepts, in_question)

    def _questions(self, queries: Sequence[Query]) -> list[str]:
        """Gives the questions, cut if need be to leave most of a window to the post."""
        texts = [query.question for query in queries]
        if self._settings.knowledge == "concat":
            lists = (
                ", ".join(concept for concept, _ in query.concepts[: self._settings.k]) for query in queries
            )
            texts = [
                f"{text} {self._tokenizer.facts.sep_token} {listed}"
                for text, listed in zip(texts, lists, strict=True)
            ]
        room = self._window // 3
        encodings = self._tokenizer.pieces(texts)
        return [
            text[: encoding.offsets[room][0]] if len(encoding) > room else text
            for text, encoding in zip(texts, encodings, strict=True)
        ]

    def build(self, queries: Sequence[Query]) -> tuple[list[Passage], list[ReaderInput]]:
        """Gives a passage for each query, and an input for each window of it. Windows overlap."""
        if not queries:
            return [], []
        passages = [make_passage(query.post, self._settings.wording) for query in queries]
        pairs = list(zip(self._questions(queries), (passage.text for passage in passages), strict=True))
        post_side = int(self._settings.question_first)
        encoded = self._tokenizer.encode(
            pairs if post_side else [(post, question) for question, post in pairs],
            self._window - self._room_for_concepts,
            cut="only_second" if post_side else "only_first",
            stride=self._window // 5,
        )
        concepts = list(map(self._concepts, queries))
        bounds = [
            ({start for start, _ in passage.words}, {end for _, end in passage.words}) for passage in passages
        ]
        return passages, [
            self._input(
                query,
                spans.make_window(encoding, post_side, *bounds[query]),
                concepts[query],
                [part == 1 - post_side for part in encoding.sequence_ids],
            )
            for query, first in enumerate(encoded)
            for encoding in (first, *first.overflowing)
        ]

    def collate(self, inputs: Sequence[ReaderInput]) -> Batch:
        """Pads inputs into a batch for `ReaderNetwork`."""
        batch = spans.collate([each.window for each in inputs], self._tokenizer)
        concepts = [each.concepts for each in inputs]
        batch["concept_ids"] = padded([each.token_ids for each in concepts], self._tokenizer.facts.pad_id)
        batch["concept_mask"] = padded([[1] * len(each.token_ids) for each in concepts])
        batch["concept_scores"] = padded([each.scores or [0.0] for each in concepts], 0.0)
        firsts = padded([[row.start for row in each.members] or [0] for each in concepts])[..., None]
        stops = padded([[row.stop for row in each.members] or [0] for each in concepts])[..., None]
        tokens = numpy.arange(
            batch["input_ids" if self._settings.concept_answers else "concept_ids"].shape[1]
        )
        batch["concept_membership"] = ((tokens >= firsts) & (tokens < stops)).astype(numpy.float32)
        batch["question_mask"] = padded([each.in_question for each in inputs], 0.0)
        wanted = [
            [owner in each.answering_concepts for owner in each.concepts.owners] or [False] for each in inputs
        ]
        batch["concept_targets"] = padded(wanted) > 0
        return batch
