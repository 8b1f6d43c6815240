import json

import pytest
import torch
import transformers

from tests.conftest import EXAMPLES
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.models.hub import load_config, load_tokenizer
from tkr_search.training.pretraining import DistinctTexts, MaskedLanguageModel, masked_batch
from tkr_search.training.vocabulary import extend_vocabulary, read_vocabulary

POSTS, QUESTIONS = EXAMPLES / "posts.jsonl", EXAMPLES / "questions.jsonl"
ALBERT = "albert/albert-base-v2"


@pytest.fixture(scope="session")
def tiny_albert(tmp_path_factory):
    """ALBERT's real tokenizer, with a few random weights."""
    folder, config = tmp_path_factory.mktemp("tiny-albert"), load_config(ALBERT)
    sizes = {"embedding_size": 8, "hidden_size": 16, "intermediate_size": 16}
    config.update({"num_hidden_layers": 1, "num_attention_heads": 2, **sizes})
    torch.manual_seed(0)
    transformers.AlbertForPreTraining(config).save_pretrained(folder)
    load_tokenizer(ALBERT).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("preset", "start"), [("v1", "tiny_encoder"), ("v2", "tiny_albert")])
def test_a_presets_output_is_the_encoder_of_every_task(tkr, request, tmp_path, preset, start):
    options = ("--preset", preset, "--encoder", request.getfixturevalue(start), "--validation-share", 0.2)
    report = tkr(
        "pretrain", POSTS, "-o", "e", *options, "--max-steps", 20, "--learning-rate", 0.02, "--json"
    ).json
    assert report["perplexity_after"] < 0.75 * report["perplexity_before"]
    assert (len(load_tokenizer("e").tokenize("Osselby")), report["new_words"] > 0) == (1, preset == "v2")
    assert not transformers.AutoModel.from_pretrained("e", output_loading_info=True)[1]["missing_keys"]

    (tmp_path / "labelled.csv").write_text("text,label\nthe bridge is open,good\nthe bridge is closed,bad\n")
    for task, file, use in [
        ("reader", QUESTIONS, ("answer", QUESTIONS, "--reader")),
        ("extractor", POSTS, ("analyze", QUESTIONS, "--json", "--extractor")),
        ("classifier", "labelled.csv", ("classify", QUESTIONS, "--json", "--model")),
    ]:
        assert tkr("train", task, file, "-o", task, "--encoder", "e", "--max-steps", 1).status == 0
        assert len(tkr(*use, task).lines) == 10


def test_a_store_gives_the_texts_that_its_file_gives(tkr, tiny_encoder, example_store):
    command = ("pretrain", "--encoder", tiny_encoder, "--max-steps", 2, "--json")
    from_file = tkr(*command, POSTS, "-o", "a").json
    from_store = tkr(*command, "--store", example_store, "-o", "b").json
    assert from_store | {"posts": 0} == from_file | {"posts": 0}
    assert "--overwrite" in tkr(*command, POSTS, "-o", "a").error
    assert "no store" in tkr(*command, "-o", "c").error


def test_copies_count_once_and_none_of_a_held_out_text_is_learned():
    texts = [f"The bridge {number} is open" for number in range(50)]
    copies = [f"RT @ada: {text.upper()} https://example.org/a" for text in texts]
    others = [Post("x", "https://example.org/b"), Post("y", "le pont est ouvert", lang="fr")]
    pool = DistinctTexts([*(Post("1", text, lang="en") for text in texts + copies), *others], 0.2, False)
    assert (pool.posts, len(pool), len(pool.held_out)) == (100, 40, 10)
    assert sorted(text.lower() for text in [*pool, *pool.held_out]) == sorted(map(str.lower, texts))


@pytest.mark.parametrize("start", ["tiny_encoder", "tiny_albert"])
def test_a_new_word_starts_from_its_pieces_and_changes_no_other_word(request, start):
    name = request.getfixturevalue(start)
    network, tokenizer = MaskedLanguageModel(name).eval(), load_tokenizer(name)
    pieces, rest = (
        tokenizer.encode("zorbling", add_special_tokens=False),
        tokenizer.tokenize("open, the bridge"),
    )
    expected = network.model.get_input_embeddings().weight[pieces].mean(dim=0)
    assert extend_vocabulary(network.model, tokenizer, ["Zorbling", "zorbling", "the"]) == 1
    new, *after = tokenizer.tokenize("Zorbling, the bridge")
    assert after == rest[1:]
    torch.testing.assert_close(
        network.model.get_input_embeddings().weight[tokenizer.get_vocab()[new]], expected
    )

    torch.manual_seed(0)
    batch = masked_batch(tokenizer, 32, ["Zorbling, the bridge is open today"] * 8)
    torch.testing.assert_close(network(batch).mean(), network.model(**batch).loss)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("vocab.txt", "[PAD]\r\nkinase\r\n##ase\r\n\r\nribosome\r\n"),
        ("tags.txt", "#kinase\n@ribosome\n"),
        ("spiece.vocab", "<unk>\t0\n▁kinase\t-3.1\nase\t-2\n▁ribosome\t-4\n"),
        ("vocab.json", json.dumps({"Ġkinase": 0, "ase": 1, "Ġribosome": 2})),
        (
            "tokenizer.json",
            json.dumps({"added_tokens": [], "model": {"vocab": [["▁kinase", -1], ["▁ribosome", -2]]}}),
        ),
    ],
)
def test_a_vocabulary_file_gives_its_words(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_vocabulary(str(tmp_path / name)) == ["kinase", "ribosome"]


def test_a_tokenizer_gives_its_words_and_a_broken_file_an_error(tiny_encoder, tmp_path):
    assert "osselby" in read_vocabulary(tiny_encoder)
    (tmp_path / "vocab.json").write_text("{broken")
    with pytest.raises(TkrError, match="no vocabulary"):
        read_vocabulary(str(tmp_path / "vocab.json"))


def test_records_that_are_no_posts_are_counted(tkr, tiny_encoder, tmp_path):
    (tmp_path / "posts.jsonl").write_text(POSTS.read_text() + "{broken\n" * 30)
    run = tkr("pretrain", "posts.jsonl", "-o", "e", "--encoder", tiny_encoder, "--max-steps", 1)
    assert run.status == 0 and "Skipped 30 records in all" in run.err


def test_albert_scores_words_with_its_learned_bias_also_when_trained_further(tkr):
    model = MaskedLanguageModel(ALBERT).model
    learned = model.predictions.bias
    assert learned.std() > 1
    assert torch.equal(model.get_output_embeddings().bias, learned)

    options = ("--preset", "v2", "--new-words", 3, "--max-steps", 1, "--batch-size", 2)
    assert tkr("pretrain", POSTS, "-o", "e", *options).status == 0
    saved = MaskedLanguageModel("e").model.get_output_embeddings().bias
    assert len(saved) == len(learned) + 3
    assert torch.allclose(saved[:-3], learned, atol=1e-3)
