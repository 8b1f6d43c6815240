from typing import Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_json
from tkr_search.commands.skips import noting_skips


def analyze(
    file: Annotated[str, typer.Argument(help="A file of posts; - is standard input.")],
    infer: Annotated[bool, typer.Option("--infer", help="Also guess a hashtag for each post.")] = False,
    extractor: options.ExtractorOption = None,
    device: options.DeviceOption = options.Device.auto,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    include_private: options.IncludePrivate = False,
    day_first: options.DayFirst = None,
    as_json: options.Json = False,
) -> None:
    """Show each post's hashtags and concepts, without a store."""
    from indexing.batches import batched
    from indexing.sources import read_posts
    from indexing.text.description import describe

    items = read_posts([file], options.read_options(text_column, encoding, include_private, day_first))
    model = None
    if infer or extractor:
        from tkr_search.knowledge.extractor import HashtagExtractor

        model = HashtagExtractor.load(extractor, device)
    for posts in batched(noting_skips(items), 512 if model else 1):
        lines: list[dict[str, Any]] = [
            {"id": post.id, "text": post.text, **describe(post.text)} for post in posts
        ]
        for line, guess in zip(
            lines, model.infer([post.text for post in posts]) if model else (), strict=False
        ):
            line["inferred_hashtag"] = guess
        for line in lines:
            (print_json if as_json else _print)(line)


def _print(line: dict[str, Any]) -> None:
    out.print(plain(line["text"]))
    tags = [f"#{tag} ({words})" for tag, words in zip(line["hashtags"], line["hashtag_words"], strict=True)]
    inferred = [line["inferred_hashtag"]] if line.get("inferred_hashtag") else []
    for name, values in (("hashtags", tags), ("inferred", inferred), ("concepts", line["concepts"])):
        if values:
            out.print(plain(f"  {name}", "dim"), plain(", ".join(values), "cyan"))
    out.print()
