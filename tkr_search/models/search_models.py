"""The small stock models that find and check posts, each loaded once and only when it is first used."""

from functools import cached_property

from tkr_search.models.cross_encoder import CrossEncoder
from tkr_search.models.embedder import Embedder
from tkr_search.models.entailment import Entailment
from tkr_search.models.runtime import Runtime


class SearchModels:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.runtime)

    @cached_property
    def cross_encoder(self) -> CrossEncoder:
        return CrossEncoder(self.runtime)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(self.runtime)

    def load(self) -> None:
        _ = self.embedder, self.cross_encoder, self.entailment
