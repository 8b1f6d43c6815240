import pytest

from tkr_search.evaluation import meteor
from tkr_search.reader.overlap import normalize


@pytest.mark.skipif(bool(meteor.unavailable_reason()), reason=str(meteor.unavailable_reason()))
def test_scores_agree_with_pycocoevalcap(random_questions, monkeypatch):
    from pycocoevalcap.meteor.meteor import Meteor

    awkward = [
        ("a ||| b\nc\u2028d", ["b ||| c"]),
        ("automobile", ["car"]),
        ("洪水", ["地震"]),
        ("", ["otters"]),
    ]
    answers, references = zip(*random_questions[:200], *awkward, strict=True)
    ours = meteor.meteor_scores([*answers, None], [*references, ["otters"]])

    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Dfile.encoding=UTF-8")
    _, expected = Meteor().compute_score(
        {i: [normalize(each) for each in accepted] for i, accepted in enumerate(references)},
        {i: [normalize(answer)] for i, answer in enumerate(answers)},
    )
    assert ours == pytest.approx([*expected, 0])
    assert any(0 < score < 1 for score in ours)


def test_without_the_extra_it_names_the_extra(monkeypatch):
    monkeypatch.setattr(meteor, "_jar", lambda: None)
    with pytest.raises(meteor.MeteorUnavailable, match=r"\.\[meteor\]"):
        meteor.meteor_scores(["otters"], [["otters"]])


def test_without_java_it_names_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(meteor.MeteorUnavailable, match="needs Java"):
        meteor.meteor_scores(["otters"], [["otters"]])


def test_a_failing_java_is_reported_with_its_message(monkeypatch, tmp_path):
    java = tmp_path / "java"
    java.write_text("#!/bin/sh\necho 'no room for the heap' >&2\nexit 1\n")
    java.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(meteor.MeteorUnavailable, match="no room for the heap"):
        meteor.meteor_scores(["otters"], [["otters"]])
