from tkr_search.commands import options
from tkr_search.commands.output import note


def download(*, models: options.Models) -> None:
    """Fetch and convert every model that searching, themes and answering use, so that they work offline."""
    from tkr_search.answering.preparing import model_loaders

    loaders = model_loaders(**vars(models))
    for number, (name, load) in enumerate(loaders.items(), start=1):
        note(f"{number} of {len(loaders)}: {name}", "dim")
        load()
    note("All models are ready, and need no connection from now on.", "green")
