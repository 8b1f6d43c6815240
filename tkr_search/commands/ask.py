import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands import options
from tkr_search.commands.answer_display import print_answers
from tkr_search.commands.output import note, out, plain, print_json
from tkr_search.commands.selecting import Selecting
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text


def ask(
    question: Annotated[
        str | None, typer.Argument(help="Without one, a prompt takes many.", show_default=False)
    ] = None,
    *,
    tweet: Annotated[str | None, typer.Option(help="Ask about this post, not the whole store.")] = None,
    selecting: Selecting,
    limit: options.Limit = 3,
    posts: options.PostsRead = POSTS_READ,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Leave out less sure answers.")
    ] = None,
    store: options.StoreOption = None,
    models: options.Models,
    as_json: options.Json = False,
) -> None:
    """Answer a question from the store's posts, or about one post."""
    from tkr_search.answering.questions import Question
    from tkr_search.answering.unread import language_note

    if any(text is not None and not text.strip() for text in (question, tweet)):
        raise typer.BadParameter("the question and --tweet must not be empty.")
    within = selecting.conditions()
    if tweet and within:
        raise typer.BadParameter(
            "--hashtag, --since and the like narrow a search; leave them or --tweet out."
        )
    corpus = (
        options.corpus_if_any(store) if tweet else options.warned_if_unsettled(options.open_corpus(store))
    )
    answerer = models.answerer(corpus, posts)

    def reply(asked: str) -> None:
        answers = answerer.ask(asked, tweet, min_score=min_score, **within)[:limit]
        unread = language_note(corpus, Question("", asked, as_text(tweet), within=within), answers)
        if as_json:
            print_json(
                {"question": as_text(asked), "answers": answers} | ({"note": unread} if unread else {})
            )
        else:
            print_answers(answers, is_unread=bool(unread))
        if not (answers or unread):
            note(f"The posts do not say{'; --min-score 0 shows guesses' if min_score is None else ''}.")

    if question:
        reply(question)
    elif sys.stdin and sys.stdin.isatty():
        _prompt(reply)
    else:
        _answer_lines(reply, as_json)


def _answer_lines(reply: Callable[[str], None], as_json: bool) -> None:
    """Each question is printed, so that its answers can be told from the next one's."""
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
