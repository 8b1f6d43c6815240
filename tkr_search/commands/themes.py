"""The command that groups posts by subject: themes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.labels import FieldWriter
from tkr_search.commands.output import note, out, plain, print_csv, print_json, print_post
from tkr_search.indexing.batches import batched
from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.results import Themes
from tkr_search.themes import MOST_THEMES, too_few
from tkr_search.wording import counted, readable_time, sparkline

if TYPE_CHECKING:
    from tkr_search.corpus import Corpus

_POSTS_AT_ONCE = 20_000
_TREND_WIDTH = 24
_THEMES_IN_FULL = 12


def themes(
    number: Annotated[
        int | None,
        typer.Option(
            "--themes", "-n", min=1, max=MOST_THEMES, show_default="what suits the posts", help="How many."
        ),
    ] = None,
    *,
    selection: options.Selection,
    examples: Annotated[int, typer.Option(min=0, max=100, help="Typical posts to show for each theme.")] = 3,
    assign: Annotated[bool, typer.Option("--assign", help="Print each post's id and theme instead.")] = False,
    store_as: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Give the posts their theme's number, and FIELD_name, as fields."),
    ] = None,
    chart: options.Chart,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Group the posts of the store, or of a selection, by what they are about."""
    from tkr_search.progress import progress_bar

    options.check_one_format(as_json, as_csv)
    conditions, field = selection.conditions(), FieldWriter(store, store_as, "_name")
    chart.check()
    corpus = options.open_to_read(store, device)
    with progress_bar("Finding themes", None):
        found = corpus.themes(number, examples=examples, **conditions)
    if not found.themes:
        note(too_few(found.posts))
    elif found.unassigned and (assign or as_csv):
        note(found.unassigned_in_words())
    if assign:
        _print_assigned(found, as_csv)
    elif as_json:
        print_json(found)
    elif as_csv:
        print_csv(found.rows(), ["theme", "name", "posts", "texts", "concepts", "example"])
    elif found.themes:
        _print_themes(found, number or _THEMES_IN_FULL)
    chart.save(found)
    if store_as and found.themes:  # last, since it may change what the selection holds
        _store_themes(found, field)
        _warn_of_earlier_themes(corpus, store_as, found.posts)


def _store_themes(found: Themes, field: FieldWriter) -> None:
    for batch in batched(found.assigned(), _POSTS_AT_ONCE):
        field.set(
            (post, {"": theme.theme if theme else 0, "_name": theme.name if theme else "none"})
            for post, theme in batch
        )
    field.report()


def _warn_of_earlier_themes(corpus: "Corpus", field: str, stored: int) -> None:
    tally = corpus.count(f"fields.{field}", 1)
    if (others := tally.posts - tally.missing - stored) > 0:
        note(f"{counted(others, 'other post')} keep an earlier {field}, whose numbers mean other themes.")


def _print_assigned(found: Themes, as_csv: bool) -> None:
    lines: Iterator[dict[str, Any]] = (
        {"id": post.id, "theme": theme and theme.theme, "name": theme and theme.name}
        for post, theme in found.assigned()
    )
    if as_csv:
        print_csv(lines, ["id", "theme", "name"])
        return
    for line in lines:
        print_json(line)


def _print_themes(found: Themes, in_full: int) -> None:
    out.print(plain(found.in_words(), "bold cyan"), plain(f" {counted(found.posts, 'post')}", "dim"))
    periods, trends = found.trends()
    for theme, trend in zip(found.themes, trends, strict=True):
        size = f" {counted(theme.posts, 'post')}, {theme.posts / found.posts:.1%}"
        line = sparkline(trend, _TREND_WIDTH) if len(periods) > 1 else ""
        if theme.theme <= in_full + 1:
            out.print()
        out.print(plain(f"{theme.theme}. {theme.name}", "bold"), plain(size, "dim"), plain(line, "cyan"))
        if theme.theme > in_full:
            continue
        print_post(plain(", ".join(each.concept for each in theme.concepts), "cyan"), indent=3)
        for post in theme.examples:
            print_post(
                plain(decode_entities(post.text)) + plain(f" {post.id}", "dim"), indent=3, quote=post.quote
            )
    if found.unassigned:
        out.print(plain(""), plain(found.unassigned_in_words(), "bold"), sep="\n")
    notes = (
        [f"Trends run from {readable_time(periods[0])} to {readable_time(periods[-1])} {found.timezone}"]
        if periods
        else []
    )
    notes += [f"{counted(found.undated, 'post')} with no date"] * bool(found.undated)
    notes += ["--json has the smaller themes' concepts and examples too"] * (len(found.themes) > in_full)
    notes += [f"Learned from {found.sampled:,} of {found.texts:,} distinct texts"] * (
        found.sampled < found.texts
    )
    if notes:
        out.print(plain(""), plain(". ".join(notes) + ".", "dim"), sep="\n")
