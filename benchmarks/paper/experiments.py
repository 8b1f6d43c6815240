"""The rows of each experiment: a name, and what gives its answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from benchmarks.baselines.untrained import extractive_upper_bound, query_matching
from benchmarks.paper.runs import Runs
from tkr_search.training.recipes import ReaderRecipe

Rows = dict[str, Callable[[], list[str]]]
# For the systems whose layers all start at random.
_WITHOUT_PRETRAINING = {"epochs": 5.0, "learning_rate": 2e-3}


@dataclass
class Experiments:
    runs: Runs
    recipe: ReaderRecipe

    def _answers(self, **changes: Any) -> list[str]:
        return self.runs.recipe_answers(replace(self.recipe, **changes))

    def tkr(self, **settings: Any) -> list[str]:
        return self._answers(settings=replace(self.recipe.settings, **settings))

    def table_3(self, generative: str, pretraining_steps: int) -> Rows:
        adapted = partial(self.runs.tweetbert, self.recipe.encoder, pretraining_steps)
        from_nothing = replace(self.recipe, schedule=replace(self.recipe.schedule, **_WITHOUT_PRETRAINING))
        return {
            "Extractive upper bound": lambda: list(map(extractive_upper_bound, self.runs.dev)),
            "Query Matching": lambda: list(map(query_matching, self.runs.dev)),
            "BiDAF": partial(self.runs.system_answers, "BiDAF", from_nothing),
            "Generative QA": partial(self.runs.system_answers, "Generative QA", from_nothing),
            "BERT Generation": partial(self.runs.system_answers, "BERT Generation", self.recipe),
            "Generative reader": partial(self.runs.model_answers, generative),
            "BERT Extraction": partial(self.tkr, knowledge="none"),
            "Knowledge Concat": partial(self.tkr, knowledge="concat"),
            "KAR": partial(self.runs.system_answers, "KAR", self.recipe),
            "TKR": self.tkr,
            "TKR on TweetBERT": lambda: self._answers(encoder=adapted()),
        }

    def table_5(self) -> Rows:
        return {
            "TKR": self.tkr,
            "No score scaling": partial(self.tkr, score_scaling=False),
            "No self-attention": partial(self.tkr, self_attention=False),
            "No word aggregation": partial(self.tkr, word_aggregation=False),
            "No LSTM": partial(self.tkr, lstm=False),
        }

    def figure_4(self, ks: Sequence[int]) -> Rows:
        return {f"k = {k}": partial(self.tkr, k=k) for k in ks}

    def table_7(self, thresholds: Sequence[float]) -> Rows:
        return {
            f"F1 {'≥' if least else '>'} {least:g}": partial(self._answers, span_threshold=least)
            for least in thresholds
        }
