"""The results of `tkr concepts`, for people."""

from typing import Any

from tkr_search.commands.output import bar, counted, note, out, plain, print_post, table

_BACKGROUND = (
    "This store's hashtags are too few, or too much of one, to tell common words from telling ones, "
    "so concepts are weighed by their rarity in general English."
)


def _print_heading(result: dict[str, Any]) -> None:
    names = [
        f"#{result['hashtag']}" if result["hashtag"] else "",
        f'"{result["query"]}"' if result["query"] else "",
    ]
    details = [result["words"]] if result.get("words") not in (None, result["hashtag"]) else []
    details += [f"{end} {result[end]}" for end in ("since", "until") if result[end]]
    details.append(counted(result["posts"], "post"))
    details += [f"{result['texts']:,} distinct"] if result["texts"] != result["posts"] else []
    out.print(plain(" ".join(filter(None, names)), "bold cyan"), plain(f" {' · '.join(details)}", "dim"))


def _print_concepts(concepts: list[dict[str, Any]]) -> None:
    last, header = (
        ("pool_count", "hashtags") if "pool_count" in concepts[0] else ("other_count", "other side")
    )
    rows = table("concept", "", "score", "posts", header, numbers=("score", "posts", header))
    for each in concepts:
        share = each["score"] / concepts[0]["score"] if concepts[0]["score"] > 0 else 0
        score = f"{each['score']:.3f}" if last == "pool_count" else f"{each['score']:,.1f}"
        rows.add_row(
            plain(each["concept"], "bold"), bar(share), score, f"{each['count']:,}", f"{each[last]:,}"
        )
    out.print(rows)


def print_results(results: list[dict[str, Any]]) -> None:
    for result in results:
        _print_heading(result)
        if result["concepts"]:
            _print_concepts(result["concepts"])
        if result.get("related"):
            tags = "  ".join(f"#{each['hashtag']}" for each in result["related"])
            out.print(plain("related", "dim"), plain(tags, "cyan"))
        for concept in (each for each in result["concepts"] if each.get("examples")):
            out.print()
            out.print(plain(concept["concept"], "bold"))
            for post in concept["examples"]:
                print_post(plain(post["text"]), post["id"], post["author"], post["created_at"], indent=2)
        out.print()
    if any(result.get("ranking") == "background" for result in results):
        note(_BACKGROUND, "dim")
