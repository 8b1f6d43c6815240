"""The command that tells what happened: brief."""

from pathlib import Path
from typing import Annotated

import typer

from tkr_search.briefs.page import DISPUTED, Page, Quote
from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_json, print_post, table
from tkr_search.results import Brief
from tkr_search.wording import readable_time, sparkline

_WRITERS = {
    ".md": Brief.to_markdown,
    ".markdown": Brief.to_markdown,
    ".html": Brief.to_html,
    ".htm": Brief.to_html,
}


def brief(
    topic: Annotated[
        str | None, typer.Argument(metavar="HASHTAG", help="With or without #.", show_default=False)
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=200, help="How many posts.")] = 12,
    *,
    selection: options.Selection,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it to a .md or .html file.")
    ] = None,
    overwrite: options.Overwrite = False,
    models: Annotated[
        bool, typer.Option(help="Find key figures and disputes, if `tkr download` has fetched the models.")
    ] = True,
    device: options.DeviceOption = options.Device.auto,
    store: options.StoreOption = None,
    as_json: options.Json = False,
) -> None:
    """Tell what happened under a hashtag or in any selection, in its own posts and counts."""
    from tkr_search.output_files import check_output, whole_or_nothing

    if topic is not None and selection.hashtag is not None:
        raise typer.BadParameter("a brief takes one hashtag; --query '#one #two' needs both.")
    if output and output.suffix.lower() not in _WRITERS:
        raise typer.BadParameter("--output must end in .md or .html.")
    conditions = selection.conditions(hashtag=selection.hashtag if topic is None else topic)
    corpus = options.open_to_read(store, device)
    if output:
        check_output(output, [Path(corpus.name)], overwrite)
    found = corpus.brief(n=limit, models=models, **conditions)
    if as_json:
        print_json(found)
    if not found.total:
        note("No post is selected, so there is nothing to tell.")
    elif output:
        with whole_or_nothing(output) as file:
            file.write(_WRITERS[output.suffix.lower()](found).encode())
        note(f"Wrote {output}.", "dim")
    elif not as_json:
        _print_page(found.page())


def _print_page(page: Page) -> None:
    out.print(plain(page.title, "bold cyan"))
    out.print(plain(page.summary, "dim"))
    for section in page.sections:
        out.print(plain(""), plain(section.title, "bold"), sep="\n")
        if section.volume:
            first, last = (plain(readable_time(section.volume[at].period), "dim") for at in (0, -1))
            line = sparkline([each.posts for each in section.volume], max(10, min(60, out.width - 36)))
            out.print(first, plain(line, "cyan"), last)
        if section.note:
            out.print(plain(section.note))
        if section.rows:
            rows = table(*section.columns, numbers=("value",))
            for row in section.rows:
                rows.add_row(*map(plain, row))
            out.print(rows)
        for quote in section.quotes:
            out.print(plain(quote.source, "dim"))
            _print_quote(quote, indent=2)


def _print_quote(quote: Quote, indent: int) -> None:
    print_post(plain(quote.text), indent=indent)
    if quote.context:
        print_post(plain(quote.context, "italic"), indent=indent + 2)
    if quote.dispute:
        print_post(plain(f"{DISPUTED} {quote.dispute.source}", "yellow"), indent=indent)
        _print_quote(quote.dispute, indent + 2)
