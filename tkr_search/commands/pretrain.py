from enum import StrEnum
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.skips import noting_skips
from tkr_search.commands.training_options import Training, overridden

Preset = StrEnum("Preset", ["v1", "v2"])


def pretrain(
    files: Annotated[
        list[str] | None, typer.Argument(help="Files of posts; without any, the store's.", show_default=False)
    ] = None,
    *,
    store: options.StoreOption = None,
    preset: Annotated[Preset, typer.Option(help="v1 is BERT; v2 is ALBERT with new words.")] = Preset.v1,
    vocabulary: Annotated[
        str | None, typer.Option(metavar="FILE|NAME", help="Add the words of this file or tokenizer.")
    ] = None,
    new_words: Annotated[
        int | None, typer.Option(min=0, max=100_000, help="Add so many of the posts' common words.")
    ] = None,
    all_languages: Annotated[bool, typer.Option("--all-languages", help="Keep more than English.")] = False,
    training: Training,
    reading: options.PostFiles,
) -> None:
    """Adapt an encoder to your posts, for use wherever --encoder is taken."""
    from tkr_search.indexing.formats import read_posts
    from tkr_search.training.distinct_texts import DistinctTexts
    from tkr_search.training.pretraining_recipes import PRESETS

    if vocabulary and new_words is not None:
        raise typer.BadParameter("give either --vocabulary or --new-words.")
    recipe = overridden(
        training.applied_to(PRESETS[preset]), {"vocabulary": vocabulary, "new_words": new_words}
    )
    training.check_folder()
    posts = noting_skips(read_posts(files, reading.as_options())) if files else options.open_corpus(store)
    texts = DistinctTexts(posts, recipe.validation_share, all_languages)
    from tkr_search.training import pretraining

    training.print_report(pretraining.pretrain(texts, training.output, recipe, training.runtime))
