from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_json, table


def stats(store: options.StoreOption = None, as_json: options.Json = False) -> None:
    """Show the store's size and versions."""

    corpus = options.warned_if_unsettled(options.open_corpus(store))
    facts = corpus.stats().as_json()
    if as_json:
        print_json(facts)
        return
    rows = table("", corpus.name, numbers=(corpus.name,))
    for name, value in facts.items():
        if name != "settled":
            rows.add_row(name.replace("_", " "), plain(f"{value:,}" if isinstance(value, int) else value))
    out.print(rows)
