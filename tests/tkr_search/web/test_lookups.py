import pytest

from tkr_search import Answerer, Corpus

POSTS = [
    {"id": "1", "text": "Sandbags at the library #RiverWatch", "created_at": "2025-03-01T09:10:00Z"},
    {"id": "2", "text": "More sandbags needed #RiverWatch #Rain", "created_at": "2025-03-01T11:00:00Z"},
    {"id": "3", "text": "The bridge is closed #RiverWatch", "created_at": "2025-03-20T08:00:00Z"},
    {"id": "4", "text": "Rowing again at last #RiverClub", "created_at": "2026-01-05T08:00:00Z"},
]


def ids(response):
    return [post["id"] for post in response.json()["posts"]]


def test_every_route_on_each_store(serve, location, tiny_encoder):
    with Corpus(location, create=True) as corpus:
        corpus.add(POSTS)
        api = serve(corpus, lambda: Answerer(corpus, reader=tiny_encoder, second_reader="none", device="cpu"))

        def timeline(**parameters):
            reply = api.get("/api/timeline", params=parameters).json()
            return reply["interval"], {each["period"]: each["posts"] for each in reply["periods"]}

        summary = api.get("/api/concepts/RiverWatch").json()
        assert (summary["posts"], summary["related"]) == (3, [{"hashtag": "rain", "posts": 1}])
        assert sorted(ids(api.get("/api/search?hashtag=riverwatch&distinct=true&concept=sandbags"))) == [
            "1",
            "2",
        ]
        assert api.get("/api/hashtags", params={"prefix": "#RIV"}).json()["hashtags"] == [
            {"hashtag": "riverwatch", "posts": 3},
            {"hashtag": "riverclub", "posts": 1},
        ]
        assert ids(api.get("/api/search?query=bridges")) == ["3"]
        assert ids(api.get("/api/search?hashtag=riverwatch&until=2025-03-01")) == ["2", "1"]
        assert timeline() == ("month", {"2025-03": 3, "2026-01": 1})
        assert timeline(hashtag="riverwatch") == ("day", {"2025-03-01": 2, "2025-03-20": 1})
        assert timeline(query="sandbags") == ("hour", {"2025-03-01T09": 1, "2025-03-01T11": 1})
        assert timeline(query="sandbags", interval="month") == ("month", {"2025-03": 2})
        assert timeline(query="zebra") == ("day", {})
        asked = api.post("/api/ask", json={"question": "Which bridge, #RiverWatch?", "min_score": 0}).json()
        assert "3" in {post["id"] for answer in asked["answers"] for post in answer["posts"]}
        assert api.get("/api/health").json()["posts"] == 4


@pytest.mark.parametrize(
    "parameters",
    [{}, {"top": 3, "examples": 2, "since": "2025-03-04", "query": "the"}],
    ids=["plain", "narrow"],
)
def test_concepts_match_the_command(api, tkr, example_store, parameters):
    options = [f"--{name}={value}" for name, value in parameters.items()]
    printed = tkr("concepts", "OsselbyFlood", "--store", example_store, "--json", *options).json
    named = {"k" if name == "top" else name: value for name, value in parameters.items()}
    assert printed["concepts"]
    assert api.get("/api/concepts/%23OsselbyFlood", params=named).json() == printed


@pytest.mark.parametrize("path", ["concepts/{}", "search?hashtag={}", "timeline?hashtag={}"])
def test_unknown_hashtag_gets_near_matches(api, path):
    response = api.get("/api/" + path.format("oselbyflood"))
    assert (response.status_code, response.json()["near"][0]) == (404, "osselbyflood")


@pytest.mark.parametrize("path", ["concepts/petrellaunch", "search", "timeline", "hashtags"])
def test_unknown_hashtag_in_a_query_gets_a_note(api, path):
    reply = api.get(f"/api/{path}", params={"query": "#oselbyflood"}).raise_for_status().json()
    assert reply["near"] == ["osselbyflood"] and "Did you mean" in reply["note"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/concepts/osselbyflood?k=0", 422, "`k`"),
        ("/api/concepts/osselbyflood?since=soon", 422, "Bad period"),
        ("/api/concepts/%00%22", 404, "No post"),
        ("/api/hashtags?limit=100000", 422, "`limit`"),
        ("/api/search", 422, "Give `query`"),
        ("/api/search?query=%3F", 422, "words or hashtags"),
        ("/api/timeline?interval=week", 422, "`interval`"),
        ("/api/count?by=colour", 422, "No post has a field"),
        ("/api/compare?other_query=zebra", 422, "second side"),
        ("/api/themes/99/posts", 422, "themes"),
        ("/api/size?theme=0123", 410, "theme is gone"),
        ("/api/size?at=March", 422, "`at.0`"),
        ("/api/size?at=2025-13", 422, "Bad period"),
        ("/api/size?at=2025-03-04&since=2025-03-05", 422, "no time in common"),
        ("/api/size?concept=river&concept_of=at%3DMarch", 422, "cannot be read"),
        ("/api/size?query=river&query=flood", 422, "`query` once"),
        ("/api/answer", 405, "/docs"),
        ("/nowhere", 404, "/docs"),
        ("/static/%2e%2e/app.py", 404, "/docs"),
    ],
)
def test_failures_are_json(api, path, status, cause):
    response = api.get(path)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_replies_have_the_fields_that_openapi_describes(api):
    described = api.get("/openapi.json").json()

    def check(value, schema):
        if "$ref" in schema:
            fields = described["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
            assert set(fields["required"]) <= set(value) <= set(fields["properties"])
            for name, each in value.items():
                check(each, fields["properties"][name])
        for item in value if "items" in schema else ():
            check(item, schema["items"])

    for question in ("What do people think about the flood?", "Which author posted the most?"):
        reply = api.post("/api/ask", json={"question": question}).json()
        assert reply["answers"][0]["command"]
        check(reply, {"$ref": "Answers"})
    assert len(described["paths"]) == 21
    del described["paths"]["/api/export"], described["paths"]["/api/estimate/sheet"]
    for path, methods in described["paths"].items():
        [(method, operation)] = methods.items()
        parameters = {"query": "the", "by": "author", "id": "2", "other_hashtag": "saltglass"}
        body = {"question": "Which river rose?", "min_score": 0} if method == "post" else None
        body = {"labels": [{"id": "2", "label": "yes"}]} if path == "/api/estimate" else body
        response = api.request(
            method, path.format(hashtag="osselbyflood", number=1), params=parameters, json=body
        )
        check(
            response.raise_for_status().json(),
            operation["responses"]["200"]["content"]["application/json"]["schema"],
        )


@pytest.mark.parametrize(
    ("route", "command"),
    [
        ("themes?n=4", ["themes", "-n", 4]),
        ("count?by=author&query=river", ["count", "--by", "author", "--query", "river"]),
        ("concepts?query=river", ["concepts", "--query", "river"]),
        (
            "compare?hashtag=saltglass&other_hashtag=osselbyflood",
            ["concepts", "saltglass", "--compare", "osselbyflood"],
        ),
    ],
)
def test_routes_match_their_commands(api, tkr, example_store, route, command):
    assert api.get(f"/api/{route}").json() == tkr(*command, "--store", example_store, "--json").json


def test_a_brief_goes_without_a_reader_that_failed(serve, held_model, tkr, example_store):
    held_model.fault = MemoryError()
    held_model.release()
    served = serve(load=held_model).get("/api/brief?hashtag=osselbyflood").json()
    assert served == tkr("brief", "osselbyflood", "--no-models", "--store", example_store, "--json").json
    assert served["posts"] and "need the models" in served["note"]


def test_a_mistyped_value_gets_a_note_and_a_period_says_what_it_leaves_out(serve, location):
    with Corpus(location, create=True) as corpus:
        corpus.add([*POSTS, {"text": "Sandbags again #RiverWatch", "author": "brandwick"}])
        api = serve(corpus)
        assert "Did you mean brandwick?" in api.get("/api/search?author=brandwik").json()["note"]
        size = api.get("/api/size?hashtag=riverwatch&since=2025-03-02").json()
        assert size == {"posts": 1, "texts": 1, "undated": 1, "notes": []}


def test_the_csv_has_every_post_and_field_as_text(serve, location):
    with Corpus(location, create=True) as corpus:
        corpus.add(
            [
                {"id": "1", "text": '=soup, "hot"\ncafé', "Line": "@x", "lang": "en"},
                {"text": "bread", "likes": 2},
            ]
        )
        reply = serve(corpus).get("/api/export?query=soup")
    assert reply.content.decode().splitlines() == [
        "\ufeffid,text,author,created_at,language,likes,line",
        '1,"\'=soup, ""hot"" café",,,en,,\'@x',
    ]


def test_kept_themes_go_when_the_store_changes(serve, location, examples):
    with Corpus(location, create=True) as corpus:
        corpus.add(examples)
        api = serve(corpus)
        shown = api.get("/api/themes").json()["themes"][0]["examples"][0]
        assert api.get("/api/health").json()["revision"] == corpus.revision()
        corpus.forget(shown["id"])
        corpus.add(["Soup at the hall tonight"])
        assert shown["id"] not in {
            post["id"] for each in api.get("/api/themes").json()["themes"] for post in each["examples"]
        }
