"""The settings of a Topic Knowledge Reader."""

from dataclasses import dataclass
from typing import Literal

KnowledgeMode = Literal["fusion", "concat", "none"]


@dataclass(frozen=True)
class ReaderSettings:
    """Which parts of the paper's network a reader has, and how it reads and words an answer."""

    knowledge: KnowledgeMode = "fusion"  # the paper's Knowledge Concat is "concat", BERT Extraction "none"
    k: int = 8
    question_first: bool = True  # as SQuAD models were trained; Eq. 3 has the tweet first
    residual: bool = True  # add the fusion to the encoder's states, starting from zero
    fusion_width: int | None = 128  # None for the encoder's width
    contextual_concepts: bool = False  # Eq. 6 with the whole encoder, or with its word embeddings alone
    word_aggregation: bool = True  # Eq. 7
    self_attention: bool = True  # Eq. 8
    score_scaling: bool = True  # Eq. 9
    lstm: bool = True  # Eq. 11; a dense layer otherwise
    wording: bool = True  # read and say hashtags and handles as words
    expected_overlap: bool = True  # choose the span that overlaps most with the likely ones
    concept_answers: bool = False  # read the concepts in the post's own pass, and say which of them answers
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and intercept on the score's logit

    @property
    def concepts_read(self) -> int:
        return 0 if self.knowledge == "none" else self.k

    @property
    def needs_word_vectors(self) -> bool:
        """Whether Eq. 6 looks the concepts up in the encoder's word embeddings."""
        return self.knowledge == "fusion" and not (self.contextual_concepts or self.concept_answers)


PAPER = ReaderSettings(
    question_first=False,
    residual=False,
    fusion_width=None,
    contextual_concepts=True,
    wording=False,
    expected_overlap=False,
)
