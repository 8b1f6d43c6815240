from tkr_search.commands import options
from tkr_search.commands.output import out, print_json
from tkr_search.wording import counted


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
