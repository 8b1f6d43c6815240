from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_json, table
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.report import IndexReport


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
        _print_account(report)
        held = f"{counted(stats.posts, 'post')} and {counted(stats.hashtags, 'hashtag')}"
        out.print(plain(f"{corpus.name} holds {held}."))
    if report.indexed and report.duplicates and report.columns and "id" not in report.columns:
        note("Rows without an id are one post if their text, author and time agree; see --id-column.")
    if report.kept and report.undated == report.kept:
        note("No post has a time, so none can be selected by one; if a column has it, pass --time-column.")
    if failure:
        raise failure


def _print_account(report: "IndexReport") -> None:
    account = table("", "posts", numbers=("posts",))
    account.show_header = False
    counts = {"read": report.read, "indexed": report.indexed, "duplicates": report.duplicates}
    counts |= {"replaced": report.replaced} if report.replaced else {}
    counts |= {f"skipped: {reason.replace('_', ' ')}": count for reason, count in report.skipped.items()}
    counts |= {"kept without a time": report.undated} if 0 < report.undated < report.kept else {}
    counts |= {"removed as deleted or forgotten": report.deleted} if report.deleted else {}
    for name, count in counts.items():
        account.add_row(name, f"{count:,}", style="bold green" if name == "indexed" else "")
    out.print(account)
    if served := [f"{part} from {', '.join(names)}" for part, names in report.columns.items()]:
        out.print(plain(f"Columns: {'; '.join(served)}.", "dim"))
