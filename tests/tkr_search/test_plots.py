from xml.etree import ElementTree

import pytest

from tkr_search import Corpus


def texts_in(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["concepts", "OsselbyFlood"], "river tarrow"),
        (["concepts", "OsselbyFlood", "--compare", "PetrelLaunch"], "G²"),
        (["count", "--by", "hashtag"], "osselbyflood"),
        *((["count", "--by", period], f"posts per {period}") for period in ("hour", "day", "month")),
        (["themes", "-n", 5], "trend, each to its own scale"),
    ],
)
def test_a_result_is_drawn(tkr, tmp_path, example_store, command, shown):
    assert tkr(*command, "--plot", "f.svg", "--json", "--store", example_store).lines
    assert shown in texts_in(tmp_path / "f.svg")


def test_a_figure_is_well_formed_whatever_characters_a_value_has(tkr, tmp_path):
    Corpus(tmp_path / "tkr.db", create=True).add({"text": "soup", "kind\uffff": "a\ufffeb\x0bc"})
    tkr("count", "--by", "kind\uffff", "--plot", "f.svg")
    assert "a b c" in texts_in(tmp_path / "f.svg")


def test_formats_and_users_text(tkr, tmp_path):
    values = [r"$\frac$ <b>", "$5 or $6", "地震"]
    Corpus(tmp_path / "tkr.db", create=True).add(
        {"id": each, "text": "soup", "price": each} for each in values
    )
    for name, opening in (("f.PNG", b"\x89PNG"), ("f.pdf", b"%PDF"), ("f.svg", b"<?xml")):
        run = tkr("count", "--by", "price", "--plot", name)
        assert (tmp_path / name).read_bytes().startswith(opening)
        assert ("font lacks" in run.err) == (name != "f.svg")
    assert set(values) <= set(texts_in(tmp_path / "f.svg"))
    assert tkr("count", "--plot", "f.gif").status == 2 and "exists" in tkr("count", "--plot", "f.svg").error
    assert "nothing to plot" in tkr("count", "--plot", "g.svg").err and not (tmp_path / "g.svg").exists()
