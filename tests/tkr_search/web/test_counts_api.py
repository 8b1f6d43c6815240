"""Cross-tables, samples and estimates over HTTP give what Python does."""

import io
from tempfile import gettempdir

import orjson
import pandas
import pytest

from tkr_search.results import to_json
from tkr_search.web.guards import MOST_SHEET_BYTES


def test_a_cross_table_in_a_zone(api, examples):
    asked = {"by": ["day", "author"], "query": '"river tarrow" OR sandbags -mayor', "timezone": "-09:30"}
    reply = api.get("/api/count", params=asked).json()
    assert reply == orjson.loads(to_json(examples.count(**asked)))
    # OsselbyFire posted at 02:31 UTC on the 4th.
    assert ["2025-03-03", "OsselbyFire"] in [each["value"] for each in reply["counts"]]
    assert api.get("/api/count", params={"by": "day", "query": "river OR"}).status_code == 422


def test_a_sheet_comes_back_as_an_estimate(api):
    asked = {"n": 20, "seed": 3, "hashtag": "osselbyflood"}
    sheet = pandas.read_csv(
        io.BytesIO(api.get("/api/sample", params=asked | {"format": "csv"}).content), dtype=str
    )
    assert list(sheet.id) == [post["id"] for post in api.get("/api/sample", params=asked).json()["posts"]]
    labels = [{"id": id, "label": at < 5} for at, id in enumerate(sheet.id)]
    found = api.post("/api/estimate", json={"labels": labels, "hashtag": "osselbyflood"}).json()
    assert (found["posts"], [each["share"] for each in found["estimates"]]) == (25, [0.75, 0.25])
    assert api.post("/api/estimate", json={"labels": labels, "seed": 3}).status_code == 422


@pytest.mark.parametrize(
    ("sheet", "kind", "status", "said"),
    [
        (b"id;label\n2;yes\n3;no\n", "application/octet-stream", 200, '"labelled":2'),
        (b"id,label\n2,yes\n", "text/plain", 415, "application/octet-stream"),
        (b"id,label\n" + b"2,yes\n" * 10_001, "application/octet-stream", 422, "mine.csv has over 10,000"),
        (b"\x1f\x8b\x08 cut short", "application/octet-stream", 422, "mine.csv"),
        (b" " * (MOST_SHEET_BYTES + 1), "application/octet-stream", 413, "4,194,304"),
    ],
    ids=["semicolons", "form", "long", "broken", "large"],
)
def test_an_uploaded_sheet(api, sheet, kind, status, said):
    reply = api.post("/api/estimate/sheet?name=mine.csv", content=sheet, headers={"Content-Type": kind})
    assert reply.status_code == status and said in reply.text and gettempdir() not in reply.text
