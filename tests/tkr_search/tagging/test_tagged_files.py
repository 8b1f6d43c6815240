import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tkr_search.evaluation.label_scores import entity_scores
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions
from tkr_search.labelling.tagged_texts import encode_tags, read_tagged, tagged_words

WANTED = [
    ("Ilsa Brandwick , # Osselby", [("Ilsa Brandwick", "person", 0, 14), ("Osselby", "place", 19, 26)]),
    ("rain", []),
]
CLEAN = "Ilsa\tB-person\nBrandwick\tI-person\n,\tO\n#\tO\nOsselby\tB-place\n\nrain\tO\n"
ROWS = [line.partition("\t") for line in CLEAN.splitlines()]


def spelled(words, tags):
    return tagged_words(list(zip(words, tags, strict=True)))


def read(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    return read_tagged(path, ReadOptions())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n\n", "\n\t\n\n").replace("\n", "\r\n"),
        "-DOCSTART- -X- O\n\n" + CLEAN.replace("\t", " NN "),
        "My corpus\nword\ttag\n" + CLEAN.replace("\n\n", "\n\n# id = 2\n"),
        CLEAN.replace("B-", "i-"),
        CLEAN.replace("I-", "E-").replace("B-place", "S-place"),
        "".join(f"{at}\t{line}\n" if line else "\n" for at, line in enumerate(CLEAN.splitlines())),
        "word,tag\n" + CLEAN.replace(",", '","').replace("\t", ",").replace("\n\n", "\n,\n"),
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", "; "),
        CLEAN.replace("I-person", "I-PERSON").replace("rain", "# text = an e-mail\nrain"),
        "Tweets on the u-turn\n" + CLEAN,
        "".join(f'"{word}"\t"{tag}"\n' if word else "\n" for word, _, tag in ROWS),
        ",sentence_id,words,labels\n"
        + "".join(f'{at},{int(at > 5)},"{w}",{t}\n' for at, (w, _, t) in enumerate(ROWS) if w),
        "".join(f"s{int(at > 5)}\t{word}\t{tag}\n" for at, (word, _, tag) in enumerate(ROWS) if word),
        "Sentence #\tWord\tPOS\tTag\n"
        + "".join(
            f"{f'Sentence: {at}' * (at in (0, 6))}\t{w}\tNN\t{t}\n" for at, (w, _, t) in enumerate(ROWS) if w
        ),
    ],
)
def test_conll_as_people_save_it(tmp_path, content):
    assert read(tmp_path, "f.txt", content) == WANTED


@pytest.mark.parametrize(
    "spans",
    [
        {"entities": [dict(zip(("text", "label", "start", "end"), e, strict=True)) for e in WANTED[0][1]]},
        {"tokens": WANTED[0][0].split(), "ner_tags": [tag for _, _, tag in ROWS[:5]]},
        {"label": [[18, 26, "place"], [0, 15, "person"]]},
        {"label": "news", "Spans": [{"Start": s, "End": e, "Type": name} for _, name, s, e in WANTED[0][1]]},
    ],
)
def test_spans_as_tools_write_them(tmp_path, spans):
    records = [{"text": WANTED[0][0], **spans}, {"text": "rain"}]
    assert read(tmp_path, "f.jsonl", "\n".join(map(json.dumps, records))) == WANTED
    assert read(tmp_path, "f.json", json.dumps(records, indent=1)) == WANTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.conll", "Ilsa\tB-person\nBrandwick\n", "line 2: expected 2 columns"),
        ("f.conll", "rain\tO\n", "every tag is O"),
        ("f.jsonl", '{"text": "rain", "entities": {"x": [0, 4]}}', "not a list"),
        ("f.jsonl", '{"tokens": ["rain"], "ner_tags": [1]}', "by their names"),
        ("f.conll", "", "no line has"),
        ("f.jsonl", '{"text": "rain", "entities": [[0, 9, "x"]]}', "line 1: there is no word from 0 to 9"),
        ("f.jsonl", '{"text": "a b c", "entities": [[0, 3, "x"], [2, 5, "y"]]}', "'a b' and 'b c' overlap"),
        ("f.jsonl", '{"text": "rain", "entities": ["rain"]}', "needs `start`"),
        (
            "f.jsonl",
            '{"text": "🌧 Oslo!", "entities": [{"text": "Oslo", "start": 3, "end": 7, "label": "x"}]}',
            "is 'slo!', not 'Oslo'",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(TkrError, match=message):
        read(tmp_path, name, content)


def test_doubtful_spans_are_noted(tmp_path, caplog):
    records = [
        {"text": "🌧 Oslo today", "spans": [[3, 7, "place"]]},  # as JavaScript counts
        {"text": "rain", "spans": [[0, 4, "person"]], "answer": "reject"},
    ]
    assert len(read(tmp_path, "f.json", json.dumps(records))) == 1
    assert "inside a word, as 'slo'" in caplog.text and "Left out 1" in caplog.text


@given(st.lists(st.sampled_from(["O", "B-x", "I-x", "B-y", "I-y", "E-x", "S-y"]), max_size=12))
def test_entities_survive_being_tags(tags):
    words = ["a"] * len(tags)
    tagged = spelled(words, tags)
    places = [(2 * at, 2 * at + 1) for at in range(len(tags))]
    assert spelled(words, encode_tags(places, tagged.entities)) == tagged


def test_an_entity_is_right_only_with_both_offsets_and_its_label():
    true = spelled("abcdef", ["B-x", "I-x", "B-x", "O", "B-y", "B-y"]).entities
    said = spelled("abcdef", ["B-x", "I-x", "I-x", "O", "B-x", "B-y"]).entities
    assert entity_scores([said, []], [true, []]) == pytest.approx((100 / 3, 25, 200 / 7))
    assert entity_scores([[]], [true]) == (0, 0, 0)
