from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_json, table


def stats(store: options.StoreOption = None, as_json: options.Json = False) -> None:
    """Show the store's size and versions."""
    from tkr_search.knowledge.ranking import ranking_for

    corpus = options.warned_if_unsettled(options.open_corpus(store))
    found = corpus.stats()
    facts = {**found._asdict(), "ranking": ranking_for(found)}
    if as_json:
        print_json(facts)
        return
    rows = table("", corpus.store.name, numbers=(corpus.store.name,))
    for name, value in facts.items():
        if name != "settled":
            rows.add_row(name.replace("_", " "), plain(f"{value:,}" if isinstance(value, int) else value))
    out.print(rows)
