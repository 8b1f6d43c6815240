"""The two TweetBERTs."""

from dataclasses import dataclass

from tkr_search.training.schedule import Recipe, Schedule

_SCHEDULE = Schedule(epochs=1, batch_size=32, learning_rate=5e-5)


@dataclass(frozen=True)
class PretrainingRecipe(Recipe):
    """The encoder gains all words of `vocabulary` or, without one, `new_words` words of the corpus."""

    schedule: Schedule = _SCHEDULE
    vocabulary: str | None = None
    new_words: int = 0
    validation_share: float = 0.05


PRESETS = {
    "v1": PretrainingRecipe("google-bert/bert-base-uncased"),
    "v2": PretrainingRecipe("albert/albert-base-v2", new_words=500),
}
