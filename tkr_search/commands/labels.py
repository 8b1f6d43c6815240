"""The commands that label posts, and can store each label as a field: classify and tag."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

from tkr_search.commands import options
from tkr_search.commands.output import T, note, out, plain, print_csv, print_json, without_skips
from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Post, field_key
from tkr_search.labelling.tagged_texts import Entity
from tkr_search.results import Tally
from tkr_search.selection import narrows
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.files import Skip
    from tkr_search.labelling.classifier import Classifier
    from tkr_search.labelling.labelled_posts import Pair
    from tkr_search.labelling.tagger import Tagger

_POSTS_AT_ONCE = 1024
_FileToLabel = Annotated[
    str | None, typer.Argument(help="A file of posts; - is standard input. Without it, the store's posts.")
]


class FieldWriter:
    """Stores results on posts for --store-as, as the fields `name` and `name + ending`.

    It replaces what an earlier run stored, and never a value of the user's. Without a name, it does nothing.
    """

    def __init__(self, store: str | None, name: str | None, ending: str) -> None:
        if name is not None and (not name.strip() or any(sign in name for sign in "=<>!")):
            raise typer.BadParameter("--store-as needs a name without =, <, > and !.")
        self._name, self._corpus = name, options.open_corpus(store) if name else None
        self._given = self._stored = 0
        if self._corpus and name:
            for key in (field_key(name), field_key(name) + ending):
                if key in Tally.BUILT_IN or self._corpus.is_own_field(key):
                    raise typer.BadParameter(f"the posts have their own {key}; give --store-as another name.")

    def set(self, labelled: Iterable[tuple[Post, dict[str, Any]]]) -> None:
        """Stores each post's values, which are keyed by the ending of their field: "" or `ending`."""
        if self._corpus:
            changes = [
                (post, {f"{self._name}{end}": each for end, each in own.items()}) for post, own in labelled
            ]
            self._given += len(changes)
            self._stored += self._corpus.set_fields(changes, computed=True)

    def report(self) -> None:
        if self._corpus:
            absent = self._given - self._stored
            others = f" The store lacks the other {absent:,}; index them first." if absent else ""
            note(
                f"Stored the field {self._name} on {counted(self._stored, 'post')}.{others}",
                "yellow" if absent else "dim",
            )


def classify(
    file: _FileToLabel = None,
    *,
    model: Annotated[
        str, typer.Option(metavar="DIR|NAME", help="From `tkr train classifier`, or a classifier on the hub.")
    ],
    store_as: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Give the store's posts their label, and FIELD_score, as fields."),
    ] = None,
    pair_column: options.PairColumn = None,
    selection: options.Selection,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Give each post of a file, or of the store, a label or a number."""
    options.check_one_format(as_json, as_csv)
    columns = ["id", "label", "score", "text"]
    if pair_column or _takes_pairs(model):
        if file is None or store_as or narrows(selection.conditions()):
            raise typer.BadParameter("pairs come from a file, and take no selection and no --store-as.")
        from tkr_search.labelling.labelled_posts import read_pairs

        pairs = _prefetched(read_pairs(file, reading.as_options(), pair_column))
        lines = _pair_lines(_classifier(model, device), pairs)
        columns.append("text_pair")
    else:
        posts = _posts_to_label(file, selection, store, reading)
        field = FieldWriter(store, store_as, "_score")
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
    from tkr_search.labelling.classifier import Classifier
    from tkr_search.models.runtime import Runtime

    return Classifier.load(model, Runtime(device))


def _post_lines(
    classifier: "Classifier", posts: Iterator[Post], field: FieldWriter
) -> Iterator[dict[str, Any]]:
    for batch in batched(posts, _POSTS_AT_ONCE):
        labelled = list(zip(batch, classifier.classify([post.text for post in batch]), strict=True))
        field.set((post, {"": label.label, "_score": label.score}) for post, label in labelled)
        yield from ({"id": post.id, **label._asdict(), "text": post.text} for post, label in labelled)
    field.report()


def _pair_lines(classifier: "Classifier", pairs: Iterator["Pair"]) -> Iterator[dict[str, Any]]:
    for batch in batched(pairs, _POSTS_AT_ONCE):
        labels = classifier.classify([(pair.text, pair.text_pair) for pair in batch])
        for pair, label in zip(batch, labels, strict=True):
            yield {"id": pair.id} | label._asdict() | pair._asdict()


def tag(
    file: _FileToLabel = None,
    *,
    model: Annotated[
        str,
        typer.Option(metavar="DIR|NAME", help="From `tkr train tagger`, or a token classifier on the hub."),
    ],
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only entities with this label; may be repeated.")
    ] = None,
    store_as: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="Give the store's posts their entities, and FIELD_count, as fields."
        ),
    ] = None,
    selection: options.Selection,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Mark the people, places or other entities in each post of a file, or of the store."""
    options.check_one_format(as_json, as_csv)
    posts = _posts_to_label(file, selection, store, reading)
    field = FieldWriter(store, store_as, "_count")
    from tkr_search.labelling.tagger import Tagger
    from tkr_search.models.runtime import Runtime

    tagged = _tagged_posts(Tagger.load(model, Runtime(device)), posts, label or (), field)
    if as_csv:
        rows = ({"id": post.id, **entity._asdict()} for post, entities in tagged for entity in entities)
        print_csv(rows, ["id", *Entity._fields])
        return
    for post, entities in tagged:
        if as_json:
            print_json({"id": post.id, "entities": [each._asdict() for each in entities], "text": post.text})
        else:
            out.print(_marked_text(post.text, entities))


def _tagged_posts(
    tagger: "Tagger", posts: Iterator[Post], labels: Sequence[str], field: FieldWriter
) -> Iterator[tuple[Post, list[Entity]]]:
    for batch in batched(posts, _POSTS_AT_ONCE):
        tagged = list(zip(batch, tagger.tag([post.text for post in batch], labels), strict=True))
        field.set((post, {"": _entity_names(entities), "_count": len(entities)}) for post, entities in tagged)
        yield from tagged
    field.report()


def _entity_names(entities: Sequence[Entity]) -> str:
    """The entities' distinct names, or "(none)": an empty value would leave an earlier run's in place."""
    from tkr_search.indexing.files.limits import MAX_FIELD_CHARS

    names = {entity.text.casefold(): entity.text for entity in reversed(entities)}
    listed = "; ".join(names[key] for key in sorted(names)) or "(none)"
    return listed if len(listed) <= MAX_FIELD_CHARS else f"{listed[: MAX_FIELD_CHARS - 1]}…"


def _marked_text(text: str, entities: Sequence[Entity]) -> Text:
    marked, position = Text(), 0
    for entity in entities:
        marked += plain(text[position : entity.start])
        marked += Text.assemble("[", plain(entity.text, "bold green"), plain(f" {entity.label}", "dim"), "]")
        position = entity.end
    return marked + plain(text[position:])


def _posts_to_label(
    file: str | None, selection: options.Selection, store: str | None, reading: options.PostFiles
) -> Iterator[Post]:
    """The file's posts, or the store's. A bad file or selection fails here, before a model loads."""
    from tkr_search.indexing.formats import read_posts

    conditions = selection.conditions()
    if file is None:
        return options.open_corpus(store).posts(**conditions)
    if narrows(conditions):
        raise typer.BadParameter("a selection applies to the store's posts; leave it or the file out.")
    return _prefetched(iter(read_posts([file], reading.as_options())))


def _prefetched(items: Iterator["T | Skip"]) -> Iterator[T]:
    """Reads the first item now, and the rest on demand."""
    return without_skips(chain(list(islice(items, 1)), items))
