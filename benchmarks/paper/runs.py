"""Trains the systems and gives their answers on dev. Finished work is kept, and a killed run resumes."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from benchmarks.paper.systems import SYSTEMS
from benchmarks.saved_runs import cached, train_once
from scripts.question_files import load_questions
from tkr_search import Corpus
from tkr_search.answering.questions import Question
from tkr_search.indexing.post import digest
from tkr_search.models.saved import is_saved_model
from tkr_search.reader.loading import load_reader
from tkr_search.training.reader import train_reader
from tkr_search.training.reader_examples import ReaderExample, gather_examples
from tkr_search.training.recipes import READER_PRESETS, ReaderRecipe

MOST_CONCEPTS = 18


class Runs:
    """The runs in one folder, each named by a hash of its settings. It serves one store and data set."""

    def __init__(self, tweetqa: Path, store: str, folder: Path) -> None:
        self._tweetqa, self._store, self._folder = tweetqa, store, folder
        folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def dev(self) -> list[Question]:
        return self._questions("dev")

    def _questions(self, part: str) -> list[Question]:
        questions = load_questions(str(self._tweetqa / f"{part}.json"))
        return [each for each in questions if each.tweet and each.answers]

    def _examples(self, part: str) -> list[ReaderExample]:
        """A part's examples. Knowledge is looked up once, and each reader takes its first k concepts."""
        recipe = replace(
            READER_PRESETS["paper"], settings=replace(READER_PRESETS["paper"].settings, k=MOST_CONCEPTS)
        )
        return cached(
            self._folder / f"{part}.pickle",
            lambda: gather_examples(self._questions(part), Corpus(self._store), recipe),
        )

    def _place(self, kind: str, *settings: object) -> Path:
        return self._folder / f"{kind}-{digest(repr(settings))[:10]}"

    def _read(self, name: str) -> list[str]:
        reader, queries = load_reader(name), [each.query for each in self._examples("dev")]
        readings = reader.read([each._replace(concepts=each.concepts[: reader.k]) for each in queries])
        return [each.answer for each in readings]

    def model_answers(self, model: str) -> list[str]:
        return cached(self._place("answers", model).with_suffix(".pickle"), lambda: self._read(model))

    def recipe_answers(self, recipe: ReaderRecipe) -> list[str]:
        """The answers of a reader trained by the recipe. Once they are kept, its folder may be deleted."""
        encoder = recipe.encoder.removeprefix(str(self._folder))  # so that the folder can be moved
        folder = self._place("reader", replace(recipe, encoder=encoder))

        def train_and_read() -> list[str]:
            if not is_saved_model(folder):
                train_reader(self._examples("train"), folder, recipe)
            return self._read(str(folder))

        return cached(folder.with_suffix(".pickle"), train_and_read)

    def system_answers(self, name: str, recipe: ReaderRecipe) -> list[str]:
        folder, asked = self._place("system", name, recipe), [each.query for each in self._examples("dev")]
        return cached(
            folder.with_suffix(".pickle"),
            lambda: SYSTEMS[name](self._examples("train"), asked, recipe, folder),
        )

    def tweetbert(self, encoder: str, steps: int) -> str:
        folder = self._place("encoder", encoder, steps)
        train_once(folder, steps, "pretrain", "--store", self._store, "--encoder", encoder)
        return str(folder)
