from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_json
from tkr_search.commands.skips import noting_skips

if TYPE_CHECKING:
    from tkr_search.analysis import Description


def analyze(
    file: Annotated[str, typer.Argument(help="A file of posts; - is standard input.")],
    *,
    infer: Annotated[bool, typer.Option("--infer", help="Also guess a hashtag for each post.")] = False,
    extractor: options.ExtractorOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
) -> None:
    """Show each post's hashtags and concepts, without a store."""
    from tkr_search import analysis
    from tkr_search.indexing.formats import read_posts

    posts = noting_skips(read_posts([file], reading.as_options()))
    for description in analysis.analyze(posts, infer=infer, extractor=extractor, device=device):
        (print_json if as_json else _print)(description)


def _print(post: "Description") -> None:
    out.print(plain(post.text))
    tags = [f"#{tag} ({words})" for tag, words in zip(post.hashtags, post.hashtag_words, strict=True)]
    inferred = list(filter(None, [getattr(post, "inferred_hashtag", None)]))
    for name, values in (("hashtags", tags), ("inferred", inferred), ("concepts", post.concepts)):
        if values:
            out.print(plain(f"  {name}", "dim"), plain(", ".join(values), "cyan"))
    out.print()
