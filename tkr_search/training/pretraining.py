"""Continued masked-language-model training, as in TweetBERT."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import Accelerator
from accelerate.utils import send_to_device
from torch import Tensor, nn

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post, digest
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.language import is_english
from tkr_search.models.hub import from_hub, load_tokenizer, longest_input
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_transformers_model
from tkr_search.training.loop import Batch, fit, training_run
from tkr_search.training.recipes import PretrainingRecipe
from tkr_search.training.vocabulary import common_words, extend_vocabulary, read_vocabulary

_MOST_HELD_OUT = 1000
_LONGEST_POST = 128
_TEXTS_COUNTED = 200_000
_UNMASKED = -100


class DistinctTexts(Sequence[str]):
    """The posts' cleaned texts, kept on disk, without copies in any letter case.

    They are in order of their hashes, so any stretch is a fair sample. The first stretch is `held_out`, and
    is no part of the sequence.
    """

    @needing_temporary_space()
    def __init__(self, posts: Iterable[Post], validation_share: float, all_languages: bool) -> None:
        self._db = db = temporary_database()
        db.execute("CREATE TABLE read (hash TEXT, text TEXT)")
        cleaned = ((clean(post.text), post.lang) for post in posts)
        kept = (text for text, lang in cleaned if text and (all_languages or is_english(text, lang)))
        db.executemany("INSERT INTO read VALUES (?, ?)", ((digest(text.casefold()), text) for text in kept))
        db.execute("CREATE TABLE texts AS SELECT min(text) AS text FROM read GROUP BY hash ORDER BY hash")
        [(self.posts,)] = db.execute("SELECT count(*) FROM read")
        [(texts,)] = db.execute("SELECT count(*) FROM texts")
        held_out = min(_MOST_HELD_OUT, round(texts * validation_share))
        self.held_out = [
            text for (text,) in db.execute("SELECT text FROM texts ORDER BY rowid LIMIT ?", [held_out])
        ]
        self._rows = range(held_out + 1, texts + 1)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._db.execute("SELECT text FROM texts WHERE rowid = ?", [self._rows[index]]).fetchone()[0]


def _restore_output_bias(model: Any) -> None:
    """Gives ALBERT's decoder its learned bias.

    The checkpoint has it on the head, and zeros on the decoder. transformers leaves two that differ untied,
    and so would score with the zeros.
    """
    head = getattr(model, "predictions", None)
    if head and not head.decoder.bias.any():
        head.decoder.bias = head.bias


class MaskedLanguageModel(nn.Module):
    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.model = from_hub(transformers.AutoModelForMaskedLM, encoder_name, dtype=torch.float32)
        _restore_output_bias(self.model)

    def forward(self, batch: Batch) -> Tensor:
        """The loss at each masked token. Only those are scored against the whole vocabulary."""
        masked = batch["labels"] != _UNMASKED
        output = self.model.get_output_embeddings()
        with output.register_forward_pre_hook(lambda _, states: states[0][masked]):
            logits = self.model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        logits = logits[masked] if logits.dim() == 3 else logits  # MobileBERT never calls that layer
        return nn.functional.cross_entropy(logits.float(), batch["labels"][masked], reduction="none")


def masked_batch(tokenizer: Any, longest: int, texts: Sequence[str]) -> Batch:
    encoded = (tokenizer(text, truncation=True, max_length=longest) for text in texts)
    return dict(transformers.DataCollatorForLanguageModeling(tokenizer)(list(encoded)))


def _mean_loss(network: nn.Module, batch: Batch) -> Tensor:
    losses = network(batch)
    return losses.sum() / max(1, len(losses))  # a batch of short posts may have no token masked


def _perplexity(network: nn.Module, batches: Sequence[Batch], accelerator: Accelerator) -> float | None:
    network.to(accelerator.device).eval()
    losses: list[float] = []
    with torch.no_grad(), accelerator.autocast():
        for batch in batches:
            losses += network(send_to_device(batch, accelerator.device)).tolist()
    return math.exp(math.fsum(losses) / len(losses)) if losses else None


def _restore_pooler(model: Any, encoder_name: str) -> None:
    """Puts back the pooler, which masked language models drop and a classifier would learn anew."""
    if hasattr(model.base_model, "pooler"):
        model.base_model.pooler = from_hub(transformers.AutoModel, encoder_name).pooler


def pretrain(
    texts: DistinctTexts, folder: Path, recipe: PretrainingRecipe, runtime: Runtime = DEFAULT_RUNTIME
) -> dict[str, Any]:
    """Trains an encoder further on the texts, saves it in `folder`, and gives a report of the run."""
    with training_run(folder, recipe.schedule, runtime) as accelerator:
        network, tokenizer = MaskedLanguageModel(recipe.encoder), load_tokenizer(recipe.encoder)
        if tokenizer.mask_token is None:
            raise TkrError(
                f"{recipe.encoder} is no masked language model; try google-bert/bert-base-uncased."
            )
        if (recipe.vocabulary or recipe.new_words) and not tokenizer.is_fast:
            raise TkrError(f"Words cannot be added to the tokenizer of {recipe.encoder}; give --new-words 0.")
        added = 0
        if recipe.vocabulary:
            added = extend_vocabulary(network.model, tokenizer, read_vocabulary(recipe.vocabulary))
        elif recipe.new_words:
            words = common_words(islice(texts, _TEXTS_COUNTED), tokenizer)
            added = extend_vocabulary(network.model, tokenizer, words, recipe.new_words)
        collate = partial(masked_batch, tokenizer, longest_input(network.model.config, _LONGEST_POST))
        held_out = list(map(collate, batched(sorted(texts.held_out, key=len), recipe.schedule.batch_size)))
        before = _perplexity(network, held_out, accelerator)
        settings = (recipe.encoder, recipe.vocabulary, added)
        steps = fit(network, texts, collate, _mean_loss, recipe.schedule, folder, accelerator, settings)
        report = {
            "posts": texts.posts,
            "texts": len(texts),
            "new_words": added,
            "steps": steps,
            "validation_texts": len(texts.held_out),
            "perplexity_before": before,
            "perplexity_after": _perplexity(network, held_out, accelerator),
        }
        if accelerator.is_main_process:
            _restore_pooler(network.model, recipe.encoder)
            save_transformers_model(folder, "encoder", network.model, tokenizer, asdict(recipe) | report)
    return report
