import json

from tkr_search.indexing.post import Post

NOON = "2024-03-02T12:00:00Z"
EVERYONE = "https://www.w3.org/ns/activitystreams#Public"
URI = "at://did:plc:ann/app.bsky.feed.post/3k"


def status(id, content, **more):
    return {"id": id, "uri": f"https://a.example/{id}", "content": content, "account": {"acct": "ann"}} | more


def activity(id, to, cc=()):
    note = {
        "id": f"https://a.example/{id}",
        "content": f"<p>{id}</p>",
        "contentMap": {"en": ""},
        "to": to,
        "cc": cc,
    }
    return {"type": "Create", "actor": "https://a.example/users/ann", "published": NOON, "object": note}


def test_mastodon_html_becomes_the_typed_text(read):
    content = '<p>1 &lt; 2<br />so <a href="/tags/x" rel="tag">#<span>Maths</span></a></p><p>&lt;b&gt;</p>'
    assert read([status("1", content, spoiler_text="sums", created_at=NOON, language="en")]).bare == [
        Post("1", "sums\n\n1 < 2\nso #Maths\n\n<b>", "ann", NOON, "en", "https://a.example/1")
    ]


def test_a_boost_is_the_status_that_it_passes_on(read):
    original = status("1", "<p>hello</p>")
    first, second = read([original, status("2", "", reblog=original)]).posts
    assert first == second


def test_private_statuses_are_left_out_unless_asked_for(read):
    kinds = ["public", "unlisted", "private", "direct"]
    statuses = [status(kind, kind, visibility=kind) for kind in kinds]
    assert read(statuses).texts == kinds[:2]
    assert read(statuses).faults == [("private", 3), ("private", 4)]
    assert read(statuses, include_private=True).texts == kinds


def test_outbox(read):
    followers = ["https://a.example/users/ann/followers"]
    boost = {"type": "Announce", "actor": "https://a.example/users/ann", "object": "https://b.example/9"}
    items = [
        activity("open", [EVERYONE]),
        activity("quiet", followers, [EVERYONE]),
        activity("shut", followers),
    ]
    result = read(json.dumps({"orderedItems": [*items, boost]}), "outbox.json")
    uri = "https://a.example/open"
    assert result.bare[0] == Post(uri, "open", "ann@a.example", NOON, "en", uri)
    assert result.texts == ["open", "quiet"]
    assert [skip.reason for skip in result.skips] == ["private", "not_a_post"]


def test_bluesky_appends_only_the_tags_that_the_text_lacks(read):
    facets = [{"features": [{"tag": "birds"}, {"uri": "https://a.example"}]}, {"features": [{"tag": "bird"}]}]
    record = {
        "text": "Look #Birds",
        "facets": facets,
        "tags": ["dawn chorus"],
        "langs": ["de", "en"],
        "createdAt": NOON,
    }
    view = {"uri": URI, "author": {"handle": "ann.example"}, "record": record}
    assert read([{"feed": [{"post": view}]}]).bare == [
        Post(URI, "Look #Birds #bird #dawnchorus", "ann.example", NOON, "en", URI)
    ]


def test_jetstream_edits_share_a_key_and_other_events_are_counted(read):
    def event(collection, **commit):
        return {
            "did": "did:plc:ann",
            "commit": {"collection": f"app.bsky.feed.{collection}", "rkey": "3k"} | commit,
        }

    events = [
        event("post", record={"text": "old"}),
        event("like", record={}),
        event("post", operation="delete"),
    ]
    result = read([*events, event("post", record={"text": "new"})])
    assert [(post.key, post.text) for post in result.posts] == [(URI, "old"), (URI, "new")]
    assert result.faults == [("not_a_post", 2), ("deletion", 3)]


def test_bluesky_chat_is_private(read):
    records = [
        {"id": "m", "text": "psst", "sender": {"did": "did:plc:ann"}, "sentAt": NOON},
        {"text": "open"},
    ]
    assert read(records).faults == [("private", 1)]
    assert read(records, include_private=True).texts == ["psst", "open"]
