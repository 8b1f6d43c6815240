from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands import options
from tkr_search.commands.output import counted, note, out, plain, print_json, print_post

if TYPE_CHECKING:
    from tkr_search.answering.results import SourcedAnswer

_POSTS_SHOWN = 3


def ask(
    question: Annotated[str, typer.Argument(help="The question.")],
    *,
    tweet: Annotated[str | None, typer.Option(help="Ask about this post, not the whole store.")] = None,
    hashtag: Annotated[str | None, typer.Option(help="Only posts with this hashtag.")] = None,
    since: options.Since = None,
    until: options.Until = None,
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
    if tweet and (hashtag or since or until):
        raise typer.BadParameter("--hashtag, --since and --until narrow a search; leave them or --tweet out.")
    options.check_selection(hashtag, None, since, until)
    corpus = (
        options.corpus_if_any(store) if tweet else options.warned_if_unsettled(options.open_corpus(store))
    )
    from tkr_search.answering.answerer import Answerer

    answerer = Answerer(corpus, posts_read=posts, **vars(models))
    answers = answerer.ask(question, tweet, hashtag=hashtag, since=since, until=until, min_score=min_score)[
        :limit
    ]
    if as_json:
        print_json({"question": question, "answers": answers})
    else:
        for answer in answers:
            _print(answer)
    if not answers:
        note(f"No answer found in {'this post' if tweet else 'the corpus'}.")


def _print(answer: "SourcedAnswer") -> None:
    agreement = f" · {counted(len(answer.posts), 'post')}" if len(answer.posts) > 1 else ""
    out.print(plain(answer.answer, "bold green"), plain(f" score {answer.score:.2f}{agreement}", "dim"))
    for post in answer.posts[:_POSTS_SHOWN]:
        text = plain(post.text)
        if post.start is not None:  # brackets, so that the mark survives where colour does not
            text = (
                text[: post.start]
                + plain(f"[{post.text[post.start : post.end]}]", "bold green")
                + text[post.end :]
            )
        print_post(text, post.id, post.author, post.created_at, indent=2)
    if concepts := answer.posts[0].concepts:
        print_post(plain(f"topic knowledge: {', '.join(concepts)}", "cyan"), indent=2)
    out.print()
