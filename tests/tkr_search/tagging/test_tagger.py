import pytest

from tkr_search.labelling.tagger import Tagger, lay_out
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.inputs import Tokenizer

THINGS = "bridge school shelter road launch town water rain night".split()
SENTENCES = [
    f"{a} O\n{words}{b} O\n"
    for a in THINGS
    for b in THINGS
    for words in (
        "river B-place\ntarrow I-place\n",
        "river B-place\ntarrow I-place\nilsa B-person\n",
        "ilsa B-person\nosselby B-place\n",
        "",
    )
]


@pytest.mark.parametrize("rank", [0, 4])
def test_a_trained_tagger_marks_new_posts_at_their_offsets(tkr, tiny_encoder, tmp_path, rank):
    (tmp_path / "f.conll").write_text("\n".join(SENTENCES))
    options = ("--encoder", tiny_encoder, "--lora-rank", rank, "--learning-rate", 0.01, "--max-steps", 200)
    report = tkr("train", "tagger", "f.conll", "-o", "t", *options, "--json").json
    assert (report["labels"], report["f1"]) == (["person", "place"], 100)
    assert report["validation_entities"] > 9
    (tmp_path / "new.csv").write_text("id,text\n007,town https://t.co/ilsa River  Tarrow ILSA road\n8,rain\n")
    marked = tkr("tag", "new.csv", "--model", "t", "--json")
    assert [(line["id"], line["entities"]) for line in marked.lines] == [
        (
            "007",
            [
                {"text": "River  Tarrow", "label": "place", "start": 23, "end": 36},
                {"text": "ILSA", "label": "person", "start": 37, "end": 41},
            ],
        ),
        ("8", []),
    ]
    assert "[ILSA person] road" in tkr("tag", "new.csv", "--model", "t").out
    only_people = tkr("tag", "new.csv", "--model", "t", "--label", "Person", "--csv").out
    assert only_people == "id,text,label,start,end\n007,ILSA,person,37,41\n"
    assert "person, place" in tkr("tag", "new.csv", "--model", "t", "--label", "town").error
    assert "no tagger" in tkr("tag", "new.csv", "--model", tiny_encoder).error
    assert "kind tagger" in tkr("classify", "new.csv", "--model", "t").error

    (tmp_path / "marked.jsonl").write_text(marked.out)
    again = tkr(
        "train", "tagger", "f.conll", "--validation", "marked.jsonl", "-o", "u", *options, "--json"
    ).json
    assert (again["examples"], again["validation_entities"]) == (len(SENTENCES), 2)

    def stored(*labels):
        tkr("tag", "--model", "t", "--store-as", "names", *labels)
        return {post["id"]: tuple(post["fields"].values()) for post in tkr("export").lines}

    tkr("index", "new.csv", "--workers", 1, "--all-languages")
    assert stored() == {"007": ("ILSA; River  Tarrow", 2), "8": ("(none)", 0)}
    assert stored("--label", "person")["007"] == ("ILSA", 1)


def test_a_tagger_from_the_hub_reads_all_of_a_long_post():
    filler = "it rained all day and then it rained some more . " * 30
    post = f"🌧 Angela Merkel's in New York, they say. {filler}She flew on to (Berlin)."
    as_exported = "I ❤️Paris and Johnson &amp; Johnson. Flooding in Oslo https://t.co/a Bergen is dry"
    entities, none, names = Tagger.load("dslim/bert-base-NER").tag([post, "", as_exported])
    assert [each.text for each in names] == ["Paris", "Johnson &amp; Johnson", "Oslo", "Bergen"]
    assert [(each.label, post[each.start : each.end]) for each in entities] == [
        ("PER", "Angela Merkel"),
        ("LOC", "New York"),
        ("LOC", "Berlin"),
    ]
    assert none == []


@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2", "deepset/roberta-base-squad2"])
def test_every_tokenizer_gives_the_same_words_each_in_one_window(name):
    post = "  Osselby, #OsselbyFlood\nhttps://t.co/x café 🌧 東京 " * 9
    [layout] = lay_out([post], Tokenizer.from_transformers(load_tokenizer(name), 32))
    words = ["Osselby", ",", "#", "OsselbyFlood", "café", "🌧", "東", "京"] * 9
    assert [post[start:end] for start, end in layout.words] == words
    assert sum(len(window.openings) for window in layout.windows) == len(words)
    assert max(map(len, layout.windows)) <= 32
