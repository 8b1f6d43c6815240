"""Posts and analyses as documents."""

from tkr_search.indexing.post import PARTS, Analysis, AnalyzedPost, Post, digest, field_key
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.labels import post_labels

POST_SOURCE = [*PARTS, "details"]


def document_id(key: str) -> str:
    return digest(key)  # an _id holds at most 512 bytes


def to_document(post: Post, analysis: Analysis) -> Json:
    fields: Json = {
        "key": document_id(post.key),
        "details": post.details,
        "labels": post_labels(post),
        "field_names": list(map(field_key, post.fields)),
        "concept_count": len(analysis.concepts),
    }
    fields.update(zip(PARTS + Analysis._fields, post.parts + analysis, strict=True))
    return {name: value for name, value in fields.items() if value is not None}


def to_post(document: Json) -> Post:
    return Post.from_stored(map(document.get, PARTS), document.get("details", {}))


def to_analyzed_post(document: Json) -> AnalyzedPost:
    hashtags, concepts = tuple(document["hashtags"]), tuple(document["concepts"])
    return to_post(document), Analysis(document["fingerprint"], hashtags, concepts, document["terms"])
