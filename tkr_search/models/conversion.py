"""Converting a torch network for `Int8Model` or `Int8Writer`, with CTranslate2's converter."""

from contextlib import ExitStack
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import safetensors.numpy
import torch
import transformers
from ctranslate2.converters.transformers import BertLoader, RobertaLoader, T5Loader
from torch import Tensor, nn

from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.inputs import Tokenizer
from tkr_search.models.int8 import HEAD_WEIGHTS, WORD_VECTORS
from tkr_search.models.on_torch import as_tensors

# An invented question and post, on which the usual value of each channel is measured.
_SAMPLE = (
    "Who opened the new bridge, and why was it closed?",
    "So proud! Mayor Ilsa Brandwick (@ Ilsa Brandwick) opened the bridge at 9:30 today, two weeks after the "
    "flood. It's not over, but we won't give up... thank you all # Osselby Strong — Town News March 14, 2025",
)


def is_convertible(config: Any) -> bool:
    """Whether an encoder is a BERT or a RoBERTa that CTranslate2 computes as transformers does."""
    # The converter misplaces a RoBERTa's positions if its padding is token 0.
    is_roberta = config.model_type in ("roberta", "xlm-roberta") and config.pad_token_id
    is_known = config.model_type == "bert" or bool(is_roberta)
    return is_known and config.hidden_act == "gelu" and not config.is_decoder


def _centre_states(encoder: Any, tokenizer: Tokenizer) -> None:
    """Moves each channel's median out of the states and into the biases, which changes no output.

    A few channels are large at every token, and would leave the others only a few of the 256 levels.
    """
    blocks = []
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        blocks.append(([attention.query, attention.key, attention.value], layer.attention.output))
        blocks.append(([layer.intermediate.dense], layer.output))
    norms = [encoder.embeddings.LayerNorm, *(output.LayerNorm for _, output in blocks[:-1])]
    seen: dict[nn.Module, Tensor] = {}
    with ExitStack() as hooks:
        for norm in norms:
            hooks.enter_context(norm.register_forward_hook(lambda norm, _, out: seen.update({norm: out[0]})))
        [sample] = tokenizer.encode([_SAMPLE], 512)
        encoder(**as_tensors(tokenizer.collate([sample.ids], [sample.type_ids])))
    for norm, (linears, output) in zip(norms, blocks, strict=True):
        median = seen[norm].median(dim=0).values
        norm.bias -= median
        output.dense.bias += median  # for the residual connection
        for linear in linears:
            linear.bias += linear.weight @ median


def _write_encoder(encoder: Any, folder: Path) -> None:
    """Writes an encoder for CTranslate2, in 8 bits. It spoils the encoder's own weights."""
    config = encoder.config
    config.num_hidden_layers = len(encoder.encoder.layer)
    if encoder.pooler is None:  # unused, but the converter requires one of a BERT
        encoder.pooler = deepcopy(encoder.encoder.layer[0].attention.output)
    # Texts arrive as ids, so any name for each row of the embeddings will do.
    vocabulary = {str(row): row for row in range(config.vocab_size)}
    loader = BertLoader() if config.model_type == "bert" else RobertaLoader()
    _save(loader(encoder, SimpleNamespace(get_vocab=lambda: vocabulary, unk_token="0")), folder)


def _save(spec: Any, folder: Path) -> None:
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(exist_ok=True)
    spec.save(str(folder))


@torch.no_grad()
def convert(network: Any, tokenizer: Tokenizer, with_word_vectors: bool, folder: Path) -> None:
    """Writes the network's encoder in 8 bits, its other weights as they are, and the tokenizer."""
    encoder = deepcopy(network.encoder)
    _centre_states(encoder, tokenizer)
    _write_encoder(encoder, folder)
    head = {name: each for name, each in network.state_dict().items() if not name.startswith("encoder.")}
    if with_word_vectors:
        head[WORD_VECTORS] = network.encoder.get_input_embeddings().weight
    arrays = {name: each.detach().contiguous().numpy() for name, each in head.items()}
    (folder / HEAD_WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
    tokenizer.save(folder)


@torch.no_grad()
def convert_writer(name: str, longest: int, folder: Path) -> None:
    """Writes a T5 in 8 bits, and its tokenizer, for prompts of at most `longest` tokens."""
    tokenizer = load_tokenizer(name)
    model = from_hub(transformers.AutoModelForSeq2SeqLM, name, dtype=torch.float32)
    _save(T5Loader()(model, tokenizer), folder)
    Tokenizer.from_transformers(tokenizer, longest).save(folder)
