"""The results of `tkr concepts`, for people."""

from collections.abc import Sequence

from tkr_search.commands.output import bar, note, out, plain, print_post, table
from tkr_search.results import Side, Summary
from tkr_search.wording import counted

_BACKGROUND = (
    "This store's hashtags are too few, or too much of one, to tell common words from telling ones, "
    "so concepts are weighed by their rarity in general English."
)


def _print_heading(result: Summary | Side) -> None:
    details = [result.words] if isinstance(result, Summary) and result.words != result.hashtag else []
    details.append(counted(result.posts, "post"))
    details += [f"{result.texts:,} distinct"] if result.texts != result.posts else []
    out.print(plain(result.in_words(), "bold cyan"), plain(f" {' · '.join(filter(None, details))}", "dim"))


def _print_concepts(result: Summary | Side) -> None:
    if isinstance(result, Summary):
        header, form, lasts = "hashtags", ".3f", [each.pool_count for each in result.concepts]
    else:
        header, form, lasts = "other side", ",.1f", [each.other_count for each in result.concepts]
    rows = table("concept", "", "score", "posts", header, numbers=("score", "posts", header))
    best = result.concepts[0].score
    for each, last in zip(map(vars, result.concepts), lasts, strict=True):
        share = each["score"] / best if best > 0 else 0
        cells = (f"{each['score']:{form}}", f"{each['count']:,}", f"{last:,}")
        rows.add_row(plain(each["concept"], "bold"), bar(share), *cells)
    out.print(rows)


def _print_evidence(summary: Summary) -> None:
    if summary.related:
        out.print(
            plain("related", "dim"), plain("  ".join(f"#{each.hashtag}" for each in summary.related), "cyan")
        )
    for concept in summary.concepts:
        if examples := getattr(concept, "examples", None):
            out.print()
            out.print(plain(concept.concept, "bold"))
            for post in examples:
                print_post(plain(post.text), post.id, post.author, post.created_at, indent=2)


def print_results(results: Sequence[Summary | Side]) -> None:
    if isinstance(results[0], Side):
        first, second = (side.in_words() for side in results)
        out.print(plain(f"Comparing {first} with {second}."), end="\n\n")
    for result in results:
        _print_heading(result)
        if result.concepts:
            _print_concepts(result)
        elif isinstance(result, Side):
            out.print(plain("Nothing sets these posts apart.", "dim"))
        if isinstance(result, Summary):
            _print_evidence(result)
        out.print()
    if any(isinstance(result, Summary) and result.ranking == "background" for result in results):
        note(_BACKGROUND, "dim")
