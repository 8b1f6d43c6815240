from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from tkr_search.commands import options
from tkr_search.commands.labelling import POSTS_AT_ONCE, FileToLabel, StoredField, posts_to_label
from tkr_search.commands.output import out, plain, print_csv, print_json
from tkr_search.commands.selecting import Selecting
from tkr_search.indexing.batches import batched
from tkr_search.tagging.entities import Entity

if TYPE_CHECKING:
    from tkr_search.indexing.post import Post
    from tkr_search.tagging.tagger import Tagger


def tag(
    file: FileToLabel = None,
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
    selecting: Selecting,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Mark the people, places or other entities in each post of a file, or of the store."""
    options.one_format(as_json, as_csv)
    posts = posts_to_label(file, selecting, store, reading)
    field = StoredField(store, store_as, "_count")
    from tkr_search.models.runtime import Runtime
    from tkr_search.tagging.tagger import Tagger

    tagged = _tagged(Tagger.load(model, Runtime(device)), posts, label or (), field)
    if as_csv:
        rows = ({"id": post.id, **entity._asdict()} for post, entities in tagged for entity in entities)
        print_csv(rows, ["id", *Entity._fields])
        return
    for post, entities in tagged:
        if as_json:
            print_json({"id": post.id, "entities": [each._asdict() for each in entities], "text": post.text})
        else:
            out.print(_marked(post.text, entities))


def _tagged(
    tagger: "Tagger", posts: Iterator["Post"], labels: Sequence[str], field: StoredField
) -> Iterator[tuple["Post", list[Entity]]]:
    for batch in batched(posts, POSTS_AT_ONCE):
        tagged = list(zip(batch, tagger.tag([post.text for post in batch], labels), strict=True))
        field.set((post, {"": _listed(entities), "_count": len(entities)}) for post, entities in tagged)
        yield from tagged
    field.report()


def _listed(entities: Sequence[Entity]) -> str:
    """Never empty, since an empty value would leave an earlier run's in place."""
    from tkr_search.indexing.files.limits import MAX_FIELD_CHARS

    names = {entity.text.casefold(): entity.text for entity in reversed(entities)}
    listed = "; ".join(names[key] for key in sorted(names)) or "(none)"
    return listed if len(listed) <= MAX_FIELD_CHARS else f"{listed[: MAX_FIELD_CHARS - 1]}…"


def _marked(text: str, entities: Sequence[Entity]) -> Text:
    marked, position = Text(), 0
    for entity in entities:
        marked += plain(text[position : entity.start])
        marked += Text.assemble("[", plain(entity.text, "bold green"), plain(f" {entity.label}", "dim"), "]")
        position = entity.end
    return marked + plain(text[position:])
