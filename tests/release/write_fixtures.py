"""Writes the files in 4a51c0e/ that come from that release. It runs on that commit's code, not on this one:

git worktree add ../released 4a51c0e
PYTHONPATH=../released python tests/release/write_fixtures.py http://127.0.0.1:9200

That commit's own copy of this script wrote d0e287f/. All the posts are invented.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
import typer.main
from transformers import BertConfig, BertForQuestionAnswering, BertTokenizer

from tkr_search import Corpus
from tkr_search.commands import app
from tkr_search.indexing.stores.elastic.server import Server

HERE = Path(__file__).parent.resolve() / "4a51c0e"
LEARN_BY_HEART = ("--max-steps", "80", "--learning-rate", "0.005", "--validation-share", "0")


def tkr(*arguments):
    subprocess.run([sys.executable, "-m", "tkr_search", *map(str, arguments)], check=True)


def write_flags():
    def flags(group, prefix):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from flags(command, f"{prefix}{name} ")
            else:
                names = (each for option in command.params for each in option.opts + option.secondary_opts)
                yield " ".join([f"{prefix}{name}:", *(each for each in names if each.startswith("-"))])

    (HERE / "flags.txt").write_text("\n".join(flags(typer.main.get_command(app), "")) + "\n")


def fill(location):
    with Corpus(location, create=True) as corpus:
        corpus.index(HERE / "posts.csv", all_languages=True)
        corpus.forget("7", authors="eve", for_good=True)
        theme = {"theme": 1, "theme_name": "quillfeather, sandbags"}  # as `tkr themes --store-as` stores it
        corpus.set_fields([(post, theme) for post in corpus.posts(hashtag="riverwatch")])


def write_sqlite_store():
    fill("store.db")
    (HERE / "store.db.gz").write_bytes(gzip.compress(Path("store.db").read_bytes(), mtime=0))


def write_server_store(url):
    """The writes are recorded, since the server does not give back every field that it has indexed."""
    writes, request, bulk = [], Server.request, Server.bulk

    def recorded_request(server, method, path, body=None, **options):
        if method == "PUT" and not path.endswith("/lock"):
            writes.append(json.dumps({"put": path, "body": body}))
        return request(server, method, path, body, **options)

    def recorded_bulk(server, actions):
        writes.append(json.dumps({"bulk": actions}))
        bulk(server, actions)

    Server.request, Server.bulk = recorded_request, recorded_bulk
    fill(f"{url}/released")
    (HERE / "server_writes.jsonl").write_text("\n".join(writes) + "\n")


def write_models():
    words = re.findall("[a-z]+", (HERE / "questions.jsonl").read_text().lower() + " library")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(words))]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=64, **sizes)
    BertForQuestionAnswering(config).save_pretrained("tiny")
    BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained("tiny")
    Path("phrases.tsv").write_text("the bridge is open today\tbridge\nthe library is dry today\tlibrary\n")
    Path("labels.csv").write_text("text,label\nthe bridge opened,news\nmore sandbags needed,request\n")
    whole = ("--encoder", "tiny", "--lora-rank", 0, *LEARN_BY_HEART)
    tkr("train", "reader", HERE / "questions.jsonl", "-o", "m/reader", *whole)
    tkr("train", "extractor", "phrases.tsv", "-o", "m/extractor", *whole)
    tkr("train", "classifier", "labels.csv", "-o", "m/classifier", *whole)
    Path("tags.conll").write_text("ilsa B-person\nbrandwick I-person\nopened O\nthe O\nbridge B-place\n")
    tkr("train", "tagger", "tags.conll", "-o", "m/tagger", *whole)
    shutil.make_archive(str(HERE / "models"), "zip", "m")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_flags()
        write_sqlite_store()
        write_server_store(sys.argv[1])
        os.environ["TKR_STORE"] = "store.db"
        write_models()
