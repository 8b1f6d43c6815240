"""The commands that answer questions, and fetch the models for it: ask, answer and download."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import orjson
import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands import options
from tkr_search.commands.output import json_line, note, out, plain, print_json, print_post
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.answerer import Answerer
    from tkr_search.answering.results import Answer, Claim, Evidence, Outcome, SourcedAnswer

_POSTS_SHOWN = 3
_SOURCES = {
    "post": "from the post",
    "thread": "from its thread",
    "topic": "from other posts on its topic",
    "corpus": None,
}


def _chat_option(metavar: str, variable: str, help: str) -> Any:
    return typer.Option(metavar=metavar, envvar=variable, help=help, rich_help_panel="Models")


@dataclass(frozen=True)
class ModelsWithChat(options.Models):
    """The arguments of `Answerer` that choose its models, the user's chat model too."""

    chat_url: Annotated[
        str | None,
        _chat_option("URL", "TKR_CHAT_URL", "An OpenAI-compatible server to send the posts found to."),
    ] = None
    chat_model: Annotated[
        str | None, _chat_option("NAME", "TKR_CHAT_MODEL", "Its model. A key goes in TKR_CHAT_KEY.")
    ] = None

    def check_chat(self) -> None:
        """Refuses bad settings before a server starts, and says where its posts will go."""
        if self.chat_url or self.chat_model:
            from tkr_search.models.chat import ChatClient

            note(ChatClient(self.chat_url, self.chat_model).notice)


def ask(
    question: Annotated[
        str | None, typer.Argument(help="Without one, a prompt takes many.", show_default=False)
    ] = None,
    *,
    tweet: Annotated[str | None, typer.Option(help="Ask about this post, not the whole store.")] = None,
    post: Annotated[
        str | None, typer.Option(metavar="ID", help="Ask about this stored post, in its thread.")
    ] = None,
    selection: options.Selection,
    limit: options.Limit = 3,
    posts: options.PostsRead = POSTS_READ,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Leave out less sure answers.")
    ] = None,
    store: options.StoreOption = None,
    models: ModelsWithChat,
    as_json: options.Json = False,
) -> None:
    """Answer a question from the store's posts, or about one post."""
    from tkr_search.answering.results import CAUSES, tells_of_language

    if any(text is not None and not text.strip() for text in (question, tweet, post)):
        raise typer.BadParameter("the question, --tweet and --post must not be empty.")
    within = selection.conditions()
    if (tweet or post) and within:
        about = "--post" if post else "--tweet"
        raise typer.BadParameter(
            f"--hashtag, --since and the like narrow a search; leave them or {about} out."
        )
    corpus = options.corpus_if_any(store) if tweet else options.open_to_read(store)
    if corpus and post and not tweet:
        corpus.post(post)  # a wrong id fails before the models load
    answerer = models.answerer(corpus, posts)

    def reply(asked: str) -> None:
        outcome = answerer.outcome(asked, tweet, post_id=post, **within)
        answers = outcome.shown(min_score)[:limit]
        if outcome.note:
            note(outcome.note)
        if as_json:
            print_json(outcome.as_json(min_score, limit))
        elif answers and answers[0].command:
            _print_of_many_posts(answers[0])
        else:
            _print_answers(answers, outcome)
        if not (answers or tells_of_language(outcome.note)):
            guesses = " --min-score 0 shows guesses." if min_score is None and outcome.answers else ""
            note(CAUSES[outcome.cause] + guesses if outcome.cause else "No answer reaches --min-score.")

    if question:
        reply(question)
    elif sys.stdin and sys.stdin.isatty():
        _prompt(reply)
    else:
        _answer_lines(reply, as_json)


def _print_answers(answers: Sequence["SourcedAnswer"], outcome: "Outcome") -> None:
    from tkr_search.answering.results import tells_of_language

    if answers and not answers[0].sure:
        doubt = (
            "The posts disagree." if outcome.cause == "posts_disagree" else "The posts probably do not say."
        )
        is_unread = tells_of_language(outcome.note)
        out.print(plain("The best guess:" if is_unread else f"{doubt} The best guess:", "yellow"))
    for answer in answers:
        details = [f"score {answer.score:.2f}", None if answer.sure else "unsure", _SOURCES[answer.source]]
        details += [counted(len(answer.posts), "post")] if len(answer.posts) > 1 and not answer.items else []
        style = "bold green" if answer.sure else "bold"
        out.print(plain(answer.answer, style), plain(f" {' · '.join(filter(None, details))}", "dim"))
        for_items = [next(post for post in answer.posts if post.answer == item) for item in answer.items]
        for post in for_items or answer.posts[:_POSTS_SHOWN]:
            _print_evidence(post)
        _print_claims("The figure changed:", answer.history)
        _print_claims("Other posts disagree:", answer.conflicts)
        if concepts := answer.posts[0].concepts:
            print_post(plain(f"topic knowledge: {', '.join(concepts)}", "cyan"), indent=2)
        out.print()


def _print_of_many_posts(answer: "SourcedAnswer") -> None:
    out.print(plain(answer.answer, "bold" if answer.sure else "yellow"), end="\n\n")
    for view in answer.views:
        name = f"{view.side}: {view.name}" if view.side else view.name
        out.print(plain(name, "bold green"), plain(f" {counted(view.posts, 'post')}", "dim"))
        for post in view.examples:
            print_post(plain(post.text), post.id, post.author, post.created_at, indent=2, quote=post.quote)
        out.print()
    out.print(plain(f"$ {answer.command}", "cyan"), soft_wrap=True)


def _print_evidence(post: "Evidence") -> None:
    text = plain(post.text)
    if post.start is not None:  # brackets, so that the mark survives where colour does not
        marked = plain(f"[{post.text[post.start : post.end]}]", "bold green")
        text = text[: post.start] + marked + text[post.end :]
    print_post(text, post.id, post.author, post.created_at, indent=2, quote=post.quote)


def _print_claims(title: str, claims: Sequence["Claim"]) -> None:
    if claims:
        print_post(plain(title, "yellow"), indent=2)
    for claim in claims:
        details = [claim.time and f"from {claim.time}", counted(len(claim.posts), "post"), claim.posts[0].id]
        print_post(
            plain(claim.value, "bold") + plain(f"  {' · '.join(filter(None, details))}", "dim"), indent=4
        )


def _answer_lines(reply: Callable[[str], None], as_json: bool) -> None:
    """Answers each line of standard input, printing the question above its answers."""
    has_failed = False
    for asked in filter(None, map(str.strip, sys.stdin or ())):
        if not as_json:
            out.print(plain(f"? {as_text(asked)}", "cyan"))
        try:
            reply(asked)
        except TkrError as error:
            has_failed = True
            note(str(error), "red")
            if as_json:
                print_json({"question": as_text(asked), "answers": [], "error": str(error)})
        sys.stdout.flush()
    if has_failed:
        raise typer.Exit(1)


def _prompt(reply: Callable[[str], None]) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  # it gives input() editing and a history
    note("Type a question. Ctrl-D or `exit` ends this.", "dim")
    with suppress(EOFError, KeyboardInterrupt):
        while (asked := input("\n? " if sys.stdout.isatty() else "").strip()).lower() not in ("exit", "quit"):
            try:
                if asked:
                    reply(asked)
            except (TkrError, KeyboardInterrupt) as error:
                note(str(error) or "Stopped.", "red")
            sys.stdout.flush()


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
    selection: options.Selection,
    posts: options.PostsRead = POSTS_READ,
    store: options.StoreOption = None,
    models: ModelsWithChat,
    reading: options.RecordFiles,
) -> None:
    """Answer a file of questions, as JSON Lines in the same order."""
    from tkr_search.answering.questions import read_questions
    from tkr_search.output_files import PartialOutput, check_output, whole_or_nothing

    output = None if str(output) == "-" else output
    questions = read_questions(file, reading.as_options(), selection.conditions())
    questions = chain([next(questions)], questions)  # an unreadable file fails before the model loads
    corpus = options.open_corpus(store, create=True) if update_pool else options.corpus_if_any(store)
    if output:
        inputs = [file, Path(store or options.DEFAULT_STORE)]
        check_output(output, inputs, overwrite)
        check_output(Path(f"{output}.partial"), inputs, overwrite=True)
    answerer = models.answerer(corpus, posts)

    def answers_after(done: int) -> Iterator["Answer"]:
        done = answerer.processes.gather(done)[0]  # only the main process has looked at the output
        return answerer.answer_all(
            islice(questions, done, None), min_score=min_score, update_pool=update_pool
        )

    write = _write_submission if submission else _write_lines
    if answerer.processes.rank:
        with _usage_noted(answerer):
            deque(answers_after(0), maxlen=0)
    elif not output:
        with _usage_noted(answerer), whole_or_nothing(None) as stream:
            write(stream, _with_closing_note(_json_lines(answers_after, 0)))
    else:
        settings: list[object] = [
            models.reader,
            models.second_reader,
            models.extractor and str(models.extractor),
            corpus and corpus.name,
            min_score,
            posts,
        ]
        settings += [reading.text_column, reading.encoding, update_pool]
        settings += [selection.hashtag, selection.since, selection.until]
        settings += filter(None, [selection.query, selection.author, selection.language, selection.where])
        settings += filter(None, [selection.timezone])
        settings += ["fast"] * models.fast + ["no-int8"] * (not models.int8)
        settings += [answerer.chat.model] if answerer.chat else []  # its address may change, or hold a key
        partial = PartialOutput(output, file, {"settings": settings}, overwrite)
        with _usage_noted(answerer), partial.open() as (unfinished, done):
            if done:
                note(f"Resuming after {counted(done, 'answer')}.")
            _write_lines(unfinished, _json_lines(answers_after, done))
            with whole_or_nothing(output) as stream:
                write(stream, _with_closing_note(partial.lines()))


@contextmanager
def _usage_noted(answerer: "Answerer") -> Iterator[None]:
    """Ends with the tokens that the chat model used, also in a run that fails."""
    try:
        yield
    finally:
        if answerer.chat:
            note(answerer.chat.usage, "dim")


def _json_lines(answers_after: Callable[[int], Iterator["Answer"]], done: int) -> Iterator[bytes]:
    from tkr_search.progress import progress_bar

    with progress_bar("Answering", None) as advance:
        for number, each in enumerate(answers_after(done), start=done + 1):
            advance(1, counted(number, "question"))
            yield json_line(each.as_json())


def _with_closing_note(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the lines, then notes their totals, which include those of an interrupted run."""
    from tkr_search.answering.results import WITHOUT_CHAT, tells_of_language

    answered = unsure = unread = errors = without_chat = 0
    for line in lines:
        fields = orjson.loads(line)
        errors += "error" in fields
        answered += "error" not in fields
        is_unread = tells_of_language(fields.get("note"))
        unsure += "error" not in fields and not is_unread and not fields["sure"]
        unread += is_unread
        without_chat += WITHOUT_CHAT in fields.get("note", "")
        yield line
    note(
        f"Answered {counted(answered, 'question')}; {unsure:,} unsure, where the posts probably do not say.",
        "dim",
    )
    if unread:
        note(f"For {counted(unread, 'question')}, the posts are not in English; see `note` in the output.")
    if without_chat:
        note(f"The chat model had no part in {counted(without_chat, 'answer')}; see `note` in the output.")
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


def download(*, models: options.Models) -> None:
    """Fetch and convert every model that searching, themes and answering use, so that they work offline."""
    from tkr_search.answering.downloads import model_loaders

    loaders = model_loaders(**vars(models))
    for number, (name, load) in enumerate(loaders.items(), start=1):
        note(f"{number} of {len(loaders)}: {name}", "dim")
        load()
    note("All models are ready, and need no connection from now on.", "green")
