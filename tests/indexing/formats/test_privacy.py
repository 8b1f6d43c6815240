import json

import pytest

from tkr_search.indexing.files import json_records

NOON, EPOCH = "2025-03-04T12:00:00Z", 1741089600


def discord(kind):
    message = {"id": "5", "timestamp": NOON, "content": "soup", "author": {"name": "ada"}}
    return {"guild": {"id": "0"}, "channel": {"type": kind}, "messages": [message]}


def status(**more):
    return {"id": "5", "content": "soup", "account": {"acct": "ada"}, **more}


def reddit(**more):
    return {"body": "soup", "created_utc": EPOCH, "subreddit": None, **more}


def chat(id, kind, *texts):
    sender = {"type": "message", "date_unixtime": str(EPOCH), "from": "Ada", "from_id": "channel7"}
    messages = [sender | {"id": at, "text": text} for at, text in enumerate(texts)]
    return {"name": f"Chat {id}", "type": kind, "id": id, "messages": messages}


@pytest.mark.parametrize(
    "record",
    [
        *map(discord, ["DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread", "NewKind"]),
        {"content": "soup", "channel_id": "7", "mention_everyone": False},
        {"participants": [{"name": "Ada"}], "messages": [{"sender_name": "Ada", "content": "soup"}]},
        {"threadName": "Ada", "messages": [{"senderName": "Ada", "text": "soup"}]},
        {"sender_name": "Ada", "timestamp_ms": EPOCH * 1000, "content": "soup"},
        {"type": "message", "user": "U1", "ts": "1741089600.0001", "text": "soup"},
        {"text": "soup", "chat": {"type": "private"}},
        {"text": "soup", "Sender": "ada", "Recipient": "bo"},
        {"kind": "t4", "data": reddit()},
        reddit(name="t4_abc", subreddit="osselby"),
        *(status(visibility=each) for each in ("list", "local", "limited", "mutual")),
        status(visibility="public", local_only=True),
        status(reblog=status(visibility="list")),
        {"text": "soup", "visibility": "specified"},
        chat(1, "private_channel", "soup"),
        chat(1, "", "soup")["messages"][0],
    ],
)
def test_what_is_not_known_to_be_public_is_kept_only_on_request(read, record):
    result = read([record])
    assert (result.posts, result.faults) == ([], [("private", 1)])
    assert read([record], include_private=True).texts == ["soup"]


@pytest.mark.parametrize(
    "record",
    [
        discord("GuildTextChat"),
        status(visibility="unlisted"),
        reddit(name="t1_abc", subreddit="osselby", was_comment=True, dest="bo"),
        chat(1, "public_supergroup", "soup"),
        {"messages": [{"id": 1, "text": "soup", "author": "ada"}]},
        {"text": "soup", "visibility": "10 km", "recipient": "", "channel": "web"},
    ],
)
def test_what_is_public_is_kept(read, record):
    assert read([record]).texts == ["soup"]


@pytest.mark.parametrize(
    "opening",
    [
        "14/03/2025, 18:30 - ",
        "[3/14/25, 6:30:00\u202fPM] ",
        "\u200e[14.03.25, 18.30.00] ",
        "[18:30, 14/03/2025] ",
    ],
)
def test_a_chat_saved_as_text_is_private_and_on_request_gives_its_messages(read, opening):
    log = f"{opening}Ada added Bo\n{opening}Ada Quay: soup, text\nand bread\n{opening}Bo: Note: yes\n"
    assert read(log, "chat.txt").posts == []
    assert [
        (post.author, post.created_at, post.text)
        for post in read(log, "chat.txt", include_private=True).posts
    ] == [
        ("Ada Quay", "2025-03-14T18:30:00Z", "soup, text\nand bread"),
        ("Bo", "2025-03-14T18:30:00Z", "Note: yes"),
    ]


@pytest.mark.parametrize("limit", [10**6, 1500])
@pytest.mark.parametrize("indent", [None, 1])
def test_an_export_too_large_to_read_whole_gives_the_same(read, monkeypatch, limit, indent):
    monkeypatch.setattr(json_records, "MAX_LINE_CHARS", limit)
    many = [f"soup {at}" for at in range(900)]
    chats = [
        chat(1, "private_channel", *many),
        chat(2, "public_channel", *many),
        chat(3, "public_supergroup", "tea"),
    ]
    export = {"about": "All", "chats": {"about": "Chats", "list": chats}}
    export["left_chats"] = {"list": [chat(4, "public_channel", "bread")]}
    result = read(json.dumps(export, indent=indent), "result.json")
    assert [post.key for post in result.posts] == [
        *(f"telegram:2/{at}" for at in range(900)),
        "telegram:3/0",
        "telegram:4/0",
    ]
    assert [reason for reason, _ in result.faults] == ["private"] * 900
    direct = discord("DirectTextChat")
    direct["messages"] *= 900
    assert read(json.dumps(direct, indent=indent), "direct.json").posts == []


def test_a_long_telegram_post_gives_its_blocks(read):
    def plain(text):
        return {"type": "plain", "text": text}

    words = {"type": "concat", "text": [plain("Come to "), {"type": "hashtag", "text": plain("#Osselby")}]}
    blocks = [
        {"type": "heading", "text": plain("Soup")},
        {"type": "paragraph", "text": words},
        {"type": "list", "items": [{"content": "text", "text": plain("Bowls")}]},
        {"type": "photo", "caption": {"text": plain("The hall"), "credit": {"type": "empty"}}},
    ]
    export = chat(1, "public_channel", "")
    export["messages"][0]["rich_message"] = {"blocks": blocks}
    assert read([export]).texts == ["Soup\nCome to #Osselby\nBowls\nThe hall"]
