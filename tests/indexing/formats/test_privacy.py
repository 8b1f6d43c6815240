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
        {"content": "soup", "timestampEdited": None, "isPinned": False},
        {"content": "soup", "channelId": "7", "guildId": None, "createdTimestamp": EPOCH * 1000},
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
        status(visibility="a_new_kind"),
        {"text": "soup", "privacy": {"value": "A_NEW_KIND"}},
        {"id": "t4_abc", "body": "soup"},
        {"id": "abc", "body": "soup", "dest": "bo"},
        {"text": "soup", "channel": {"type": 1}},
        {"text": "soup", "channel": {"type": "im"}},
        *({"text": "soup", who: {"username": "ada", "is_private": True}} for who in ("owner", "user")),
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
        discord("GuildTextChat") | {"messages": [{"content": "soup", "timestampEdited": None}]},
        {"content": "soup", "channel_id": "7", "guild_id": "8", "mention_everyone": False},
        status(visibility="unlisted"),
        reddit(name="t1_abc", subreddit="osselby", was_comment=True, dest="bo"),
        chat(1, "public_supergroup", "soup"),
        {"messages": [{"id": 1, "text": "soup", "author": "ada"}]},
        {"text": "soup", "visibility": "10 km", "recipient": "", "channel": "web"},
        {"text": "soup", "channel": {"type": "youtube"}},
        {"text": "soup", "owner": {"username": "ada", "is_private": False}},
        {"id": "t4", "body": "soup"},
    ],
)
def test_what_is_public_is_kept(read, record):
    assert read([record]).texts == ["soup"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,permalink,thread_id,date,ip,from,to,subject,body", "1,,,,,ada,bo,hi,soup"),
        ("message_id,username,message,channel_url,subreddit,conversation_type", "1,ada,soup,x,,direct"),
        ("message,thread_parent_message_id,conversation_type", "soup,,a_new_kind"),
        ("CONVERSATION ID,FROM,TO,RECIPIENT PROFILE URLS,CONTENT", "2-a,Ada,Bo,https://a.example/bo,soup"),
        ("from,to,message", "ada,bo,soup"),
        *((f"date,time,{who},message", "2025-03-04,12:00,ada,soup") for who in ("sender", "author", "from")),
        ("timestamp,Sender Name,text", "1741089600,ada,soup"),
        ("text,recipient_name", "soup,Bo"),
        ("text,message_create.target.recipient_id", "soup,5"),
        ("content,status.visibility", "soup,direct"),
        ("content,spoiler_text,visibility", "soup,,a_new_kind"),
        ("text,reblogs_count,visibility", "soup,0,a_new_kind"),
        *(("text,privacy", f"soup,{each}") for each in ("Friends only", "ONLY_ME", "followers")),
        *(("text,channel_type", f"soup,{each}") for each in ("DM", "private_channel", "WhatsApp")),
        ("text,channel_id,channel_type", "soup,7,1"),
        *(
            (f"text,{key}", "soup,True")
            for key in ("owner.is_private", "user.is_private", "author_protected")
        ),
        ("text,username,protected", "soup,ada,True"),
        ("ts,user,type,text", "1741089600,U1,message,soup"),
        ("body,subreddit_type", "soup,Private"),
    ],
)
def test_a_private_row_is_kept_only_on_request(read, header, row):
    assert read(f"{header}\n{row}\n", "t.csv").faults == [("private", 2)]
    assert read(f"{header}\n{row}\n", "t.csv", include_private=True).texts == ["soup"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        *(("text,privacy", f"soup,{each}") for each in ("yes", "no", "True", "not private")),
        *(("text,account,visibility", f"soup,ada,{each}") for each in ("high", "low", "PUBLIC_POST")),
        *(("text,channel_type", f"soup,{each}") for each in ("twitter", "social", "1", "public_supergroup")),
        ("text,conversation_type", "soup,complaint"),
        ("ts,user,type,text", "1741089600,ada,tweet,soup"),
        ("body,subreddit_type", "soup,Public"),
        ("username,to,text,retweets,permalink", "ada,bo,soup,0,https://a.example/1"),
        ("from,to,text", "ada,bo,soup"),
        ("date,sender_id,message,views", "2025-03-04,7,soup,120"),
        ("tweet_id,from,to,body,recipient", "1,ada,bo,soup,bo"),
        ("text,award_recipient,recipient_count", "soup,Bo,2"),
        ("text,username,protected,in_reply_to_user.protected", "soup,ada,False,True"),
        ("text,protected", "soup,True"),
    ],
)
def test_a_users_own_column_makes_no_row_private(read, header, row):
    assert read(f"{header}\n{row}\n", "t.csv").texts == ["soup"]


@pytest.mark.parametrize(
    ("outer", "beside"),
    [("message_create", {}), ("event", {"target": {"recipient_id": "5"}}), ("event", {"is_dm": True})],
)
def test_each_object_around_a_named_text_can_make_it_private(read, outer, beside):
    records = [{"id": "1", outer: {"message_data": {"text": "soup"}, **beside}}]
    column = f"{outer}.message_data.text"
    assert read(records, text_column=column).faults == [("private", 1)]
    assert read(records, text_column=column, include_private=True).texts == ["soup"]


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


@pytest.mark.parametrize("key", ["dms", "whatsapp", "outbox"])
def test_posts_found_by_shape_under_a_private_name_stay_out(read, key):
    message = '{"id": "1", "text": "The key is under the mat", "author": "ann"}'
    assert not read(f'{{"{key}": [{message}]}}', "a.json").posts


@pytest.mark.parametrize(
    ("column", "closed", "public"),
    [("quoted_status.visibility", "private", "public"), ("quoted_user_protected", "True", "False")],
)
def test_a_table_gives_only_the_id_of_a_private_quote(read, column, closed, public):
    rows = f"1,Look,7,under the mat,{closed}\n2,Look,8,on the quay,{public}\n"
    posts = read(f"id,text,quoted_status.id,quoted_status.text,{column}\n{rows}", "a.csv").posts
    assert [post.quote for post in posts] == [("7", None, None), ("8", None, "on the quay")]
    assert "under the mat" not in repr(posts)
