from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.labelling import StoredField, posts_to_label
from tkr_search.commands.output import out, plain, print_csv, print_json
from tkr_search.commands.selecting import Selecting

if TYPE_CHECKING:
    from tkr_search.classification.classifier import Classifier
    from tkr_search.indexing.post import Post

_POSTS_AT_ONCE = 1024


def classify(
    file: Annotated[
        str | None,
        typer.Argument(help="A file of posts; - is standard input. Without it, the store's posts."),
    ] = None,
    *,
    model: Annotated[
        str, typer.Option(metavar="DIR|NAME", help="From `tkr train classifier`, or a classifier on the hub.")
    ],
    store_as: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Give the store's posts their label, and FIELD_score, as fields."),
    ] = None,
    selecting: Selecting,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Give each post of a file, or of the store, a label."""
    options.one_format(as_json, as_csv)
    posts = posts_to_label(file, selecting, store, reading)
    field = StoredField(store, store_as, "_score")
    from tkr_search.classification.classifier import Classifier
    from tkr_search.models.runtime import Runtime

    lines = _lines(Classifier.load(model, Runtime(device)), posts, field)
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


def _lines(classifier: "Classifier", posts: Iterator["Post"], field: StoredField) -> Iterator[dict[str, Any]]:
    from tkr_search.indexing.batches import batched

    for batch in batched(posts, _POSTS_AT_ONCE):
        labelled = list(zip(batch, classifier.classify([post.text for post in batch]), strict=True))
        field.set((post, {"": label.label, "_score": label.score}) for post, label in labelled)
        yield from ({"id": post.id, **label._asdict(), "text": post.text} for post, label in labelled)
    field.report()
