from typing import Annotated

import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands import options
from tkr_search.commands.answer_display import print_answers
from tkr_search.commands.output import note, print_json
from tkr_search.commands.selecting import Selecting


def ask(
    question: Annotated[str, typer.Argument(help="The question.")],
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
    """Answer one question from the store's posts, or about one post."""
    if not question.strip() or (tweet is not None and not tweet.strip()):
        raise typer.BadParameter("the question and --tweet must not be empty.")
    within = selecting.conditions()
    if tweet and within:
        raise typer.BadParameter(
            "--hashtag, --since and the like narrow a search; leave them or --tweet out."
        )
    corpus = (
        options.corpus_if_any(store) if tweet else options.warned_if_unsettled(options.open_corpus(store))
    )
    from tkr_search.answering.answerer import Answerer

    answerer = Answerer(corpus, posts_read=posts, **vars(models))
    answers = answerer.ask(question, tweet, min_score=min_score, **within)[:limit]
    if as_json:
        print_json({"question": question, "answers": answers})
    else:
        print_answers(answers)
    if not answers:
        note(
            "The posts do not say."
            if min_score is not None
            else "The posts do not say; --min-score 0 shows guesses."
        )
