import pytest

EVENING = "2025-03-14T18:30:00Z"
RULE = "=" * 62


def messages(read, log):
    """What the log gives on request, having given nothing without."""
    assert read(log, "chat.txt").posts == []
    posts = read(log, "chat.txt", include_private=True).posts
    return [(post.author, post.created_at, post.text) for post in posts]


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("2025-03-14, 18 h 30 -", EVENING),
        ("[2025-03-14, 18 h 30 min 00 s]", EVENING),
        ("14/03/2025 à 18h30 -", EVENING),
        ("14.3.2025 klo 18.30 -", EVENING),
        ("14/3/25, 6:30\u202fp.\u00a0m. -", EVENING),
        ("14/03/2025 6:30 da tarde -", None),
        ("14/03/25, 6:30 in the evening -", None),
        ("14/3/25, शाम 6:30 -", None),
        ("2025/3/14 下午6:30 -", None),
        ("2025. 3. 14. 오후 6:30 -", None),
    ],
)
@pytest.mark.parametrize("count", [1, 2])
def test_whatsapp_in_any_language(read, stamp, time, count):
    assert messages(read, f"{stamp} Mirel: soup\n" * count) == [("Mirel", time, "soup")] * count


@pytest.mark.parametrize("guild", ["Direct Messages", "Osselby", None])
def test_discord(read, guild):
    title = f"{RULE}\nGuild: {guild}\nChannel: ann\nTopic: Food\n{RULE}\n\n" if guild else ""
    log = (
        f"{title}[3/14/2025 6:30 PM] ann\nsoup\nand bread\n\n{{Reactions}}\n👍\n\n"
        f"[14-Mar-25 06:30 PM] bo#1234 (pinned)\ntea\n\n{RULE}\nExported 2 message(s)\n{RULE}\n"
    )
    assert messages(read, log) == [("ann", EVENING, "soup\nand bread"), ("bo#1234", EVENING, "tea")]


def test_messages_copied_from_telegram(read):
    log = "Ada Quay, [14.03.2025 18:30]\nsoup\n\nBo, [14.03.2025 18:30]\ntea\n"
    assert messages(read, log) == [("Ada Quay", EVENING, "soup"), ("Bo", EVENING, "tea")]


def test_a_title_or_a_long_first_message_does_not_hide_a_chat(read):
    message = "14/03/2025, 18:30 - Mirel: soup\n"
    assert len(messages(read, "Chat with Mirel\n" + (message + "and bread\n") * 2)) == 2
    assert len(messages(read, message + "and bread\n" * 80 + message)) == 2


@pytest.mark.parametrize("stamped", ["14/03/2025 18:30 - Update: road closed", "[3/14/2025 6:30 PM] Closed"])
@pytest.mark.parametrize("at", range(4))
@pytest.mark.parametrize("include_private", [False, True])
def test_one_line_with_a_time_does_not_make_a_list_of_posts_a_chat(read, stamped, at, include_private):
    lines = ["Lovely day", "another post", "and one more"]
    lines.insert(at, stamped)
    result = read("\n".join(lines), "posts.txt", include_private=include_private)
    assert (result.texts, result.skips) == (lines, [])


@pytest.mark.parametrize(
    "lines",
    [
        [f"[3/14/2025 6:3{at} PM] Ferry {at} is late" for at in range(4)],
        [f"14/03/2025 18:30 - Update: {at}" if at in (1, 9) else f"post {at}" for at in range(20)],
    ],
)
def test_other_lists_with_times_are_posts(read, lines):
    assert read("\n".join(lines), "posts.txt").texts == lines
