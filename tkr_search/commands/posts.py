"""The commands that keep a store's posts: index, stats, export, forget and reindex."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import json_line, note, out, plain, print_json, table
from tkr_search.indexing.errors import TkrError
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.report import IndexReport

_MOST_NAMED = 20


def index(
    files: Annotated[list[str], typer.Argument(help="Files or folders of posts; - is standard input.")],
    *,
    store: options.StoreOption = None,
    all_languages: Annotated[
        bool, typer.Option("--all-languages/--english-only", help="Keep the posts of every language, or not.")
    ] = True,
    fields: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Keep only these of the other columns.", show_default="all"),
    ] = None,
    no_fields: Annotated[bool, typer.Option("--no-fields", help="Keep none of them.")] = False,
    apply_deletions: Annotated[
        bool,
        typer.Option(
            "--apply-deletions/--keep-deleted", help="Remove the posts that deletion notices name, or not."
        ),
    ] = True,
    workers: options.Workers = None,
    reading: options.PostFiles,
    as_json: options.Json = False,
) -> None:
    """Add posts to the store. Indexing a file twice changes nothing."""
    from tkr_search.indexing.cores import default_workers
    from tkr_search.indexing.files import total_bytes
    from tkr_search.indexing.report import BadInput, Interrupted
    from tkr_search.progress import progress_bar

    if fields and no_fields:
        raise typer.BadParameter("give either --fields or --no-fields.")
    kept = (
        [name for each in fields or () for name in each.split(",") if name.strip()]
        if fields or no_fields
        else None
    )
    size = total_bytes(files)  # this and the next fail before a store is made
    settings = replace(reading.as_options(), fields=kept, apply_deletions=apply_deletions)
    failure: BadInput | Interrupted | None = None
    with progress_bar("Indexing", size) as advance, options.open_corpus(store, create=True) as corpus:
        try:
            report = corpus.index(
                *files,
                all_languages=all_languages,
                workers=workers or default_workers(),
                on_bytes=lambda count: advance(count, None),
                on_posts=lambda read: advance(0, counted(read, "post")),
                **vars(settings),
            )
        except (BadInput, Interrupted) as error:
            report, failure = error.report, error
        if report.deleted and not isinstance(failure, Interrupted):
            corpus.wipe()
        stats = corpus.stats()
    if failure and not (report.kept or report.deleted):
        raise failure
    for skip in report.skipped_at:
        place = f"{skip['file']}, line {skip['line']}" if skip["line"] else skip["file"]
        note(f"Skipped {place}: {skip['reason']}" + (f" ({skip['detail']})" if skip["detail"] else ""), "dim")
    if as_json:
        print_json(report)
    else:
        _print_index_report(report)
        held = f"{counted(stats.posts, 'post')} and {counted(stats.hashtags, 'hashtag')}"
        out.print(plain(f"{corpus.name} holds {held}."))
    if report.indexed and report.duplicates and report.columns and "id" not in report.columns:
        note("Rows without an id are one post if their text, author and time agree; see --id-column.")
    if report.kept and report.undated == report.kept:
        note("No post has a time, so none can be selected by one; if a column has it, pass --time-column.")
    if failure:
        raise failure


def _print_index_report(report: "IndexReport") -> None:
    rows = table("", "posts", numbers=("posts",))
    rows.show_header = False
    counts = {"read": report.read, "indexed": report.indexed, "duplicates": report.duplicates}
    counts |= {"replaced": report.replaced} if report.replaced else {}
    counts |= {f"skipped: {reason.replace('_', ' ')}": count for reason, count in report.skipped.items()}
    counts |= {"kept without a time": report.undated} if 0 < report.undated < report.kept else {}
    counts |= {"removed as deleted or forgotten": report.deleted} if report.deleted else {}
    for name, count in counts.items():
        rows.add_row(name, f"{count:,}", style="bold green" if name == "indexed" else "")
    out.print(rows)
    if served := [f"{part} from {', '.join(names)}" for part, names in report.columns.items()]:
        out.print(plain(f"Columns: {'; '.join(served)}.", "dim"))


def stats(store: options.StoreOption = None, as_json: options.Json = False) -> None:
    """Show the store's size and versions."""
    corpus = options.open_to_read(store)
    facts = corpus.stats().as_json()
    if as_json:
        print_json(facts)
        return
    rows = table("", corpus.name, numbers=(corpus.name,))
    for name, value in facts.items():
        if name != "settled":
            rows.add_row(name.replace("_", " "), plain(f"{value:,}" if isinstance(value, int) else value))
    out.print(rows)


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    overwrite: options.Overwrite = False,
    *,
    selection: options.Selection,
    store: options.StoreOption = None,
) -> None:
    """Write all posts, or a selection, as JSON Lines, which `tkr index` reads back."""
    from tkr_search.output_files import check_output, whole_or_nothing

    conditions = selection.conditions()
    corpus = options.open_corpus(store)
    try:
        options.warn_if_unsettled(corpus)
    except TkrError as no_counts:  # in the middle of a rebuild, the posts are all there
        note(no_counts)
    if output:
        check_output(output, [Path(corpus.name)], overwrite)
    posts = corpus.posts(**conditions)
    written = 0
    with whole_or_nothing(output) as file:
        for post in posts:
            file.write(json_line(post))
            written += 1
    if output:
        note(f"Wrote {counted(written, 'post')} to {output}.", "dim")


def forget(
    ids: Annotated[list[str] | None, typer.Argument(help="Ids of the posts.", show_default=False)] = None,
    authors: Annotated[list[str] | None, typer.Option("--author", help="All posts by this author.")] = None,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text file with an id a line.")
    ] = None,
    for_good: Annotated[
        bool,
        typer.Option("--for-good/--for-now", help="Skip them whenever they come again, or let them back in."),
    ] = True,
    undo: Annotated[bool, typer.Option("--undo", help="Let these ids or authors be indexed again.")] = False,
    store: options.StoreOption = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Remove posts, the retweets that carry their text, and their words in quotes and fields."""
    if not (ids or authors or ids_from):
        raise typer.BadParameter("give ids, --ids-from or --author.")
    from tkr_search.indexing.files import ReadOptions, read_lines

    ids, authors = list(ids or ()), authors or []
    ids += [line.strip() for line in read_lines(ids_from, ReadOptions(encoding=encoding))] if ids_from else []
    with options.open_corpus(store) as corpus:
        if undo:
            allowed = corpus.allow_again(ids, authors=authors)
            missing = sorted({*ids, *authors}.difference(allowed))
            in_words = f"The posts of {len(allowed):,} of them can be indexed again."
            _print_outcome({"undone": len(allowed), "not_found": missing}, missing, in_words, as_json)
            return
        gone = corpus.forget(ids, authors=authors, for_good=for_good)
        retweets = f", and {counted(gone.retweets, 'retweet')} of them" if gone.retweets else ""
        _print_outcome(gone, gone.not_found, f"Removed {counted(gone.removed, 'post')}{retweets}.", as_json)
        corpus.wipe()


def _print_outcome(result: object, not_found: list[str], in_words: str, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    out.print(in_words)
    if not_found:
        more = len(not_found) - _MOST_NAMED
        note(f"Not found: {', '.join(not_found[:_MOST_NAMED])}{f' and {more:,} more' * (more > 0)}.")


def reindex(
    store: options.StoreOption = None, workers: options.Workers = None, as_json: options.Json = False
) -> None:
    """Rebuild the store from its own posts, with this release's text analysis."""
    from tkr_search.indexing.cores import default_workers
    from tkr_search.progress import progress_bar

    with options.open_corpus(store) as corpus, progress_bar("Reindexing", None) as advance:
        posts = corpus.reindex(
            workers=workers or default_workers(), on_posts=lambda done: advance(0, counted(done, "post"))
        )
    if as_json:
        print_json({"posts": posts})
    else:
        out.print(f"Reindexed {counted(posts, 'post')}.")
