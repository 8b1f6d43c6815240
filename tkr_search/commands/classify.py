from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_csv, print_json
from tkr_search.commands.skips import noting_skips

if TYPE_CHECKING:
    from tkr_search.classification.classifier import Classifier
    from tkr_search.indexing.post import Post

_POSTS_AT_ONCE = 1024


def classify(
    file: Annotated[str, typer.Argument(help="A file of posts; - is standard input.")],
    *,
    model: Annotated[
        str, typer.Option(metavar="DIR|NAME", help="From `tkr train classifier`, or a classifier on the hub.")
    ],
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Give each post of a file a label."""
    from tkr_search.indexing.formats import read_posts

    options.one_format(as_json, as_csv)
    items = read_posts([file], reading.as_options())
    items = chain(list(islice(items, 1)), items)  # an unreadable file fails before the model loads
    from tkr_search.classification.classifier import Classifier
    from tkr_search.models.runtime import Runtime

    lines = _lines(Classifier.load(model, Runtime(device)), noting_skips(items))
    if as_csv:
        print_csv(lines, ["id", "label", "score", "text"])
        return
    for line in lines:
        if as_json:
            print_json(line)
        else:
            out.print(
                plain(line["label"], "bold green"), plain(f"{line['score']:.2f}", "dim"), plain(line["text"])
            )


def _lines(classifier: "Classifier", posts: Iterator["Post"]) -> Iterator[dict[str, Any]]:
    from tkr_search.indexing.batches import batched

    for batch in batched(posts, _POSTS_AT_ONCE):
        for post, label in zip(batch, classifier.classify([post.text for post in batch]), strict=True):
            yield {"id": post.id, **label._asdict(), "text": post.text}
