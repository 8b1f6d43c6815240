from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import orjson
import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands import options
from tkr_search.commands.output import json_line, note
from tkr_search.commands.selecting import Selecting
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.answering.results import Answer


def answer(
    file: Annotated[Path, typer.Argument(help="Records with `question`, and perhaps `tweet` and `id`.")],
    *,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here; an interrupted run resumes.")
    ] = None,
    overwrite: options.Overwrite = False,
    submission: Annotated[
        bool, typer.Option("--submission", help="Write TweetQA's submission format.")
    ] = False,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="Abstain when less sure than this.")] = 0.0,
    update_pool: Annotated[bool, typer.Option("--update-pool", help="Add each tweet to the store.")] = False,
    selecting: Selecting,
    posts: options.PostsRead = POSTS_READ,
    store: options.StoreOption = None,
    models: options.Models,
    reading: options.RecordFiles,
) -> None:
    """Answer a file of questions, as JSON Lines in the same order."""
    from tkr_search.answering.questions import read_questions
    from tkr_search.output_files import check_output

    output = None if str(output) == "-" else output
    questions = read_questions(file, reading.as_options(), selecting.conditions())
    questions = chain([next(questions)], questions)  # an unreadable file fails before the model loads
    corpus = options.open_corpus(store, create=True) if update_pool else options.corpus_if_any(store)
    if output:
        inputs = [file, Path(store or options.DEFAULT_STORE)]
        check_output(output, inputs, overwrite)
        check_output(Path(f"{output}.partial"), inputs, overwrite=True)
    from tkr_search.output_files import PartialOutput, whole_or_nothing

    answerer = models.answerer(corpus, posts)

    def answers_after(done: int) -> Iterator["Answer"]:
        done = answerer.team.gather(done)[0]  # only the main process has looked at the output
        return answerer.answer_all(
            islice(questions, done, None), min_score=min_score, update_pool=update_pool
        )

    write = _write_submission if submission else _write_lines
    if answerer.team.rank:
        deque(answers_after(0), maxlen=0)
    elif not output:
        with whole_or_nothing(None) as stream:
            write(stream, _with_closing_note(_lines(answers_after, 0)))
    else:
        settings: list[object] = [
            models.reader,
            models.extractor and str(models.extractor),
            corpus and corpus.name,
            min_score,
            posts,
        ]
        settings += [reading.text_column, reading.encoding, update_pool]
        settings += [selecting.hashtag, selecting.since, selecting.until]
        settings += filter(None, [selecting.query, selecting.author, selecting.language, selecting.where])
        settings += ["fast"] * models.fast + ["no-int8"] * (not models.int8)
        partial = PartialOutput(output, file, {"settings": settings}, overwrite)
        with partial.open() as (unfinished, done):
            if done:
                note(f"Resuming after {counted(done, 'answer')}.")
            _write_lines(unfinished, _lines(answers_after, done))
            with whole_or_nothing(output) as stream:
                write(stream, _with_closing_note(partial.lines()))


def _lines(answers_after: Callable[[int], Iterator["Answer"]], done: int) -> Iterator[bytes]:
    from tkr_search.progress import progress_bar

    with progress_bar("Answering", None) as advance:
        for number, each in enumerate(answers_after(done), start=done + 1):
            advance(1, counted(number, "question"))
            yield json_line(each.as_json())


def _with_closing_note(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Counts the lines as written, so that those of an interrupted run are among them."""
    answered = unsure = unread = errors = 0
    for line in lines:
        fields = orjson.loads(line)
        errors += "error" in fields
        answered += "error" not in fields
        unsure += "error" not in fields and "note" not in fields and not fields["sure"]
        unread += "note" in fields
        yield line
    note(
        f"Answered {counted(answered, 'question')}; {unsure:,} unsure, where the posts probably do not say.",
        "dim",
    )
    if unread:
        note(f"For {counted(unread, 'question')}, the posts are not in English; see `note` in the output.")
    if errors:
        note(f"{counted(errors, 'line')} could not be answered; see `error` in the output.")


def _write_lines(file: BinaryIO, lines: Iterable[bytes]) -> None:
    for line in lines:
        file.write(line)
        file.flush()


def _write_submission(file: BinaryIO, lines: Iterable[bytes]) -> None:
    file.write(b"[")
    for position, each in enumerate(map(orjson.loads, lines)):
        file.write(b"," * bool(position) + json_line({"qid": each["qid"], "Answer": each["answer"] or ""}))
    file.write(b"]\n")
