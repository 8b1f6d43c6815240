"""The answers of `tkr ask`, for people."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tkr_search.commands.output import out, plain, print_post
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.answering.results import Claim, Evidence, SourcedAnswer

_POSTS_SHOWN = 3
_SOURCES = {"post": "from the post", "topic": "from other posts on its topic", "corpus": None}


def _print_evidence(post: "Evidence") -> None:
    text = plain(post.text)
    if post.start is not None:  # brackets, so that the mark survives where colour does not
        marked = plain(f"[{post.text[post.start : post.end]}]", "bold green")
        text = text[: post.start] + marked + text[post.end :]
    print_post(text, post.id, post.author, post.created_at, indent=2)


def _print_claims(title: str, claims: Sequence["Claim"]) -> None:
    if claims:
        print_post(plain(title, "yellow"), indent=2)
    for claim in claims:
        details = [claim.time and f"from {claim.time}", counted(len(claim.posts), "post"), claim.posts[0].id]
        print_post(
            plain(claim.value, "bold") + plain(f"  {' · '.join(filter(None, details))}", "dim"), indent=4
        )


def print_answers(answers: Sequence["SourcedAnswer"], *, is_unread: bool = False) -> None:
    if answers and not answers[0].sure:
        doubt = "The posts conflict." if answers[0].conflicts else "The posts probably do not say."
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
