"""The SDK's own client, against the real command."""

import asyncio
import json
import os
import re
import sys

from huggingface_hub.constants import HF_HUB_CACHE
from mcp import Client, StdioServerParameters

from tests.conftest import EXAMPLES, ROOT
from tkr_search import Corpus, Post
from tkr_search.indexing.post import Quote

CALLS = {
    "search": {"query": "sandbags", "limit": 2},
    "thread": {"id": "quill-2"},
    "concepts": {"hashtag": "OsselbyFlood", "k": 3},
    "count": {"by": "day", "hashtag": "osselbyflood", "since": "2025-03-01"},
    "sample": {"n": 3, "hashtag": "osselbyflood"},
    "estimate": {"labels": [{"id": "1", "label": "yes"}, {"id": "2", "label": "no"}]},
    "themes": {"n": 5},
    "brief": {"hashtag": "osselbyflood", "n": 3},
    "ask": {"question": "Who is the mayor of Osselby?"},
}
OTHERS = [
    ("search", {"query": "quill"}),
    ("search", {"query": "sandbags", "author": ["nobody"]}),
    ("search", {"hashtag": "oselbyflood"}),
    ("search", {"limit": 5000}),
    ("search", {"hastag": "osselbyflood"}),
    ("themes", {"query": "quill"}),
]


async def converse(store):
    command = [str(ROOT / "cli.py"), "mcp", "--store", store, "--device", "cpu"]
    async with Client(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    ) as client:
        calls = [await client.call_tool(*each) for each in [*CALLS.items(), *OTHERS]]
        return (await client.list_tools()).tools, calls


def test_every_tool_is_listed_and_answers_with_ids(tmp_path):
    with Corpus(store := str(tmp_path / "s.db"), create=True) as corpus:
        corpus.index(EXAMPLES / "posts.jsonl")
        corpus.add(["The quill is long. " * 500 + "#OsselbyFlood"], all_languages=True)
        quote = Quote("9", "bo", "Far too long. " * 100)
        corpus.add([Post("quill-1", "Who has it?"), Post("quill-2", "She", reply_to="quill-1", quote=quote)])
        revision, tools, calls = corpus.revision(), *asyncio.run(converse(store))
        assert corpus.revision() == revision
        assert [tool.name for tool in tools] == list(CALLS)
        assert all(tool.annotations.read_only_hint for tool in tools)
        assert [tool.name for tool in tools if "where" not in tool.input_schema["properties"]] == ["thread"]
        search, thread, concepts, count, sample, estimate, themes, brief, ask, long, mistyped = (
            each.structured_content for each in calls[:11]
        )
        assert [(post["id"], post["depth"]) for post in thread["posts"]] == [("quill-1", 0), ("quill-2", 1)]
        assert thread["posts"][1]["quote"] == {"id": "9", "author": "bo", "text": f"{quote.text[:600]}…"}
        assert [post["id"] for post in sample["posts"]] == [
            post.id for post in corpus.sample(3, hashtag="osselbyflood")
        ]
        assert [each["share"] for each in estimate["estimates"]] == [0.5, 0.5]
        expected = corpus.search("sandbags", 2)
        assert ([post["id"] for post in search["posts"]], search["total"]) == (
            [post.id for post in expected],
            expected.total,
        )
        assert [post["id"] for post in brief["posts"]] == [
            post.id for post in corpus.brief("osselbyflood", 3, models=False).posts
        ]
    assert "river tarrow" in [each["concept"] for each in concepts["concepts"]]
    assert sum(each["posts"] for each in count["counts"]) == 25
    assert count["notes"] == ["The period leaves out 1 post with no date."]
    assert len(themes["themes"]) == 5 and themes["themes"][0]["examples"][0]["id"]
    assert ask["answers"][0]["answer"] == "Ilsa Brandwick" and ask["answers"][0]["posts"][0]["id"]
    assert len(long["posts"][0]["text"]) == 601 and "No post has the author" in mistyped["notes"][0]
    assert [each.is_error for each in calls[11:]] == [True, True, True, False]
    assert "no argument 'hastag'" in calls[13].content[0].text
    assert "themes need 10" in calls[14].structured_content["notes"][0]
    assert "Did you mean #osselbyflood" in calls[11].content[0].text


def test_the_configuration_in_the_docs_works_with_no_other_environment(tmp_path, monkeypatch):
    home, elsewhere = tmp_path / "your home", tmp_path / "elsewhere"
    for folder in (home / "tkr-search", home / ".cache" / "huggingface", elsewhere):
        folder.mkdir(parents=True)
    (home / "tkr-search" / ".venv").symlink_to(sys.prefix)
    (home / ".cache" / "huggingface" / "hub").symlink_to(HF_HUB_CACHE)
    with Corpus(home / "tkr-search" / "tkr.db", create=True) as corpus:
        corpus.index(EXAMPLES / "posts.jsonl")
        expected = [theme.name for theme in corpus.themes(3).themes]  # this downloads the model, too
    [pasted] = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "assistants.md").read_text(), re.S)
    [server] = json.loads(pasted.replace("/home/you", str(home)))["mcpServers"].values()
    # Nothing is inherited but a home folder, in which a model that `env` failed to place would show.
    monkeypatch.setattr("mcp.client.stdio.get_default_environment", lambda: {"HOME": str(elsewhere)})

    async def themes():
        async with Client(StdioServerParameters(**server, cwd=elsewhere)) as client:
            return await client.call_tool("themes", {"n": 3})

    reply = asyncio.run(themes())
    assert not reply.is_error, reply.content
    assert [theme["name"] for theme in reply.structured_content["themes"]] == expected
    assert list(elsewhere.iterdir()) == []
