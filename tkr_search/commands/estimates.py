"""The commands that lead from a claim to a share with its interval: sample and estimate."""

import io
from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import json_line, note, out, plain, print_json, table
from tkr_search.tables import write_csv
from tkr_search.wording import counted


def sample(
    size: Annotated[int, typer.Option("-n", "--size", min=1, help="How many posts.")] = 300,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same posts.")] = 0,
    *,
    selection: options.Selection,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    overwrite: options.Overwrite = False,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Write a sheet with an empty column `label`.")
    ] = False,
) -> None:
    """Draw a random sample of posts, to label for `tkr estimate`."""
    from tkr_search.output_files import check_output, whole_or_nothing

    options.check_one_format(as_json, as_csv)
    conditions = selection.conditions()
    corpus = options.open_to_read(store)
    if output:
        check_output(output, [Path(corpus.name)], overwrite)
    drawn = corpus.sample(size, seed, **conditions)
    with whole_or_nothing(output) as file:
        if as_csv or (output and output.suffix.lower() == ".csv" and not as_json):
            write_csv(drawn.rows(), drawn.columns, sheet := io.StringIO())
            file.write(sheet.getvalue().encode("utf-8-sig" if output else "utf-8"))  # Excel needs the mark
        else:
            file.writelines(map(json_line, drawn))
    note(f"Drew {len(drawn):,} of {counted(drawn.total, 'post')} with seed {seed}.", "dim")


def estimate(
    labels: Annotated[
        str, typer.Argument(help="A labelled sample with an `id` column, such as CSV or XLSX.")
    ],
    label_column: Annotated[str, typer.Option(metavar="NAME", help="The column with the labels.")] = "label",
    *,
    predicted: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="A stored field of a classifier's labels, to narrow the intervals."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="The sample's seed, if the sheet does not tell it.")
    ] = None,
    selection: options.Selection,
    encoding: options.Encoding = "utf-8",
    store: options.StoreOption = None,
    as_json: options.Json = False,
) -> None:
    """Give each label's share of the posts, with a 95% interval. Select the posts as for `tkr sample`."""
    conditions = selection.conditions()
    corpus = options.open_to_read(store)
    found = corpus.estimate(
        labels, label_column, predicted=predicted, seed=seed, encoding=encoding, **conditions
    )
    if as_json:
        print_json(found)
        return
    numbers = ("labelled", "share", "95% interval")
    rows = table("label", *numbers, numbers=numbers)
    for each in found.estimates:
        cells = (f"{each.labelled:,}", f"{each.share:.1%}", f"{each.low:.1%} to {each.high:.1%}")
        rows.add_row(plain(each.value, "bold"), *cells)
    out.print(rows, end="\n\n")
    out.print(plain(found.methods), soft_wrap=True)
