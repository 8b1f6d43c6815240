from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.labelling import POSTS_AT_ONCE, FileToLabel, StoredField, opened, posts_to_label
from tkr_search.commands.output import out, plain, print_csv, print_json
from tkr_search.commands.selecting import Selecting
from tkr_search.indexing.batches import batched

if TYPE_CHECKING:
    from tkr_search.classification.classifier import Classifier
    from tkr_search.classification.pairs import Pair
    from tkr_search.indexing.post import Post


def classify(
    file: FileToLabel = None,
    *,
    model: Annotated[
        str, typer.Option(metavar="DIR|NAME", help="From `tkr train classifier`, or a classifier on the hub.")
    ],
    store_as: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Give the store's posts their label, and FIELD_score, as fields."),
    ] = None,
    pair_column: options.PairColumn = None,
    selecting: Selecting,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Give each post of a file, or of the store, a label or a number."""
    options.one_format(as_json, as_csv)
    columns = ["id", "label", "score", "text"]
    if pair_column or _takes_pairs(model):
        if file is None or store_as or selecting.conditions():
            raise typer.BadParameter("pairs come from a file, and take no selection and no --store-as.")
        from tkr_search.classification.pairs import read_pairs

        pairs = opened(read_pairs(file, reading.as_options(), pair_column))
        lines = _pair_lines(_classifier(model, device), pairs)
        columns.append("text_pair")
    else:
        posts = posts_to_label(file, selecting, store, reading)
        field = StoredField(store, store_as, "_score")
        lines = _post_lines(_classifier(model, device), posts, field)
    if as_csv:
        print_csv(lines, columns)
        return
    for line in lines:
        if as_json:
            print_json(line)
        else:
            texts = " | ".join(line[name] for name in columns[3:])
            score = f"{line['score']:.2f}" if abs(line["score"]) >= 0.1 else f"{line['score']:.2g}"
            out.print(plain(line["label"], "bold green"), plain(score, "dim"), plain(texts))


def _takes_pairs(model: str) -> bool:
    from tkr_search.models.saved import is_saved_model, open_saved

    return is_saved_model(model) and open_saved(model, "classifier").settings.get("pairs", False)


def _classifier(model: str, device: str) -> "Classifier":
    from tkr_search.classification.classifier import Classifier
    from tkr_search.models.runtime import Runtime

    return Classifier.load(model, Runtime(device))


def _post_lines(
    classifier: "Classifier", posts: Iterator["Post"], field: StoredField
) -> Iterator[dict[str, Any]]:
    for batch in batched(posts, POSTS_AT_ONCE):
        labelled = list(zip(batch, classifier.classify([post.text for post in batch]), strict=True))
        field.set((post, {"": label.label, "_score": label.score}) for post, label in labelled)
        yield from ({"id": post.id, **label._asdict(), "text": post.text} for post, label in labelled)
    field.report()


def _pair_lines(classifier: "Classifier", pairs: Iterator["Pair"]) -> Iterator[dict[str, Any]]:
    for batch in batched(pairs, POSTS_AT_ONCE):
        labels = classifier.classify([(pair.text, pair.text_pair) for pair in batch])
        for pair, label in zip(batch, labels, strict=True):
            yield {"id": pair.id} | label._asdict() | pair._asdict()
