"""YouTube's comments as its API gives them, and a video with its comments as yt-dlp saves it."""

from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.escapes import html_text
from tkr_search.indexing.formats.links import text_links

MARKS = ("snippet", "extractor")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if isinstance(first := dig(fields, "snippet", "topLevelComment"), dict):
        is_private = dig(fields, "snippet", "isPublic") is False
        comments = [first, *objects(dig(fields, "replies", "comments"))]
        return [_comment(each)._replace(private=is_private) for each in comments]
    if dig(fields, "snippet", "textDisplay") or dig(fields, "snippet", "textOriginal"):
        return [_comment(fields)]
    is_download = (
        "extractor" in fields and fields.keys() & {"webpage_url", "comments"} and "text" not in fields
    )
    return _video_drafts(fields) if is_download else None


def _comment(comment: dict[str, Any]) -> Draft:
    snippet, id = comment.get("snippet"), as_id(comment.get("id"))
    text = as_text(dig(snippet, "textOriginal")) or html_text(as_text(dig(snippet, "textDisplay")) or "")
    return Draft(
        id,
        text,
        dig(snippet, "authorDisplayName"),
        dig(snippet, "publishedAt"),
        platform_id=id and f"youtube:{id}",
        fields=other_fields({}, likes=dig(snippet, "likeCount"), video_id=dig(snippet, "videoId")),
        aliases=[dig(snippet, "authorChannelId", "value")],
        reply_to=dig(snippet, "parentId"),
        links=text_links(text),
    )


def _video_drafts(video: dict[str, Any]) -> list[Draft]:
    """The comments and, if it has a description, the video. A title alone may be only a file's name."""
    site, video_id = str(video["extractor"]).lower().partition(":")[0], as_id(video.get("id"))
    is_private = video.get("availability") not in (None, "public", "unlisted")

    def draft(item: dict[str, Any], text: str, author: object, alias: object, **more: Any) -> Draft:
        id = as_id(item.get("id"))
        return Draft(
            id,
            text,
            author,
            item.get("timestamp") or item.get("upload_date"),
            platform_id=id and f"{site}:{id}",
            private=is_private,
            fields=other_fields(
                {}, likes=item.get("like_count"), url=item.get("webpage_url"), video_id=video_id
            ),
            aliases=[alias],
            links=text_links(text),
            **more,
        )

    found = []
    if description := as_text(video.get("description")):
        title = (as_text(video.get("title")) or "").removesuffix("...")
        text = description if title in description else f"{title}\n\n{description}"
        found.append(
            draft(video, text, video.get("uploader") or video.get("channel"), video.get("channel_id"))
        )
    for comment in objects(video.get("comments")):
        parent = comment.get("parent")
        parent = (video_id if description else None) if parent in (None, "root") else parent
        text = as_text(comment.get("text")) or ""
        found.append(draft(comment, text, comment.get("author"), comment.get("author_id"), reply_to=parent))
    return found + [draft for entry in objects(video.get("entries")) for draft in drafts(entry) or ()]
