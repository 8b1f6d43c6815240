// Posts, with their hashtags linked and parts of them marked.

import { el } from "./dom.js";
import { time } from "./format.js";
import { hashtagLink, linkTo } from "./routes.js";

// A post's own links are shown but never made clickable: nothing vouches for where they lead.
const LINK_OR_HASHTAG = /(?:https?:\/\/|pic\.twitter\.com\/)\S+|(?<![\p{L}\p{M}\p{Nd}_&])#([\p{Nd}_]*\p{L}[\p{L}\p{M}\p{Nd}_]*)/gu;

/** The API counts code points; JavaScript counts UTF-16 units, of which an emoji has two. */
export function answerRanges({ text, start, end }) {
  const units = (points) => Array.from(text).slice(0, points).join("").length;
  return start === null ? [] : [[units(start), units(end)]];
}

/** Where any of the phrases occurs, with or without its spaces, as in #RiverTarrow. */
export function phraseRanges(text, phrases) {
  const patterns = phrases
    .map((phrase) => phrase.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("[^\\p{L}\\p{N}]{0,2}"))
    .filter(Boolean);
  if (!patterns.length) return [];
  const either = patterns.sort((a, b) => b.length - a.length).join("|");
  const rangesOf = (pattern) =>
    Array.from(text.matchAll(new RegExp(pattern, "giu")), (match) => [match.index, match.index + match[0].length]);
  const atWordStarts = rangesOf(`(?<![\\p{L}\\p{N}])(?:${either})`);
  return atWordStarts.length ? atWordStarts : rangesOf(either);
}

/** The text from `start` to `end`. A hashtag that a mark cuts in two is linked in both parts. */
function linked(text, tokens, start, end) {
  const parts = [];
  let at = start;
  for (const { index, 0: whole, 1: hashtag } of tokens) {
    const [from, to] = [Math.max(index, start), Math.min(index + whole.length, end)];
    if (from >= to) continue;
    const shown = text.slice(from, to);
    const token = hashtag ? el("a", { href: hashtagLink(hashtag.toLowerCase()) }, shown) : el("span.muted", {}, shown);
    parts.push(text.slice(at, from), token);
    at = to;
  }
  return [parts, text.slice(at, end)];
}

function marked(text, ranges) {
  const tokens = Array.from(text.matchAll(LINK_OR_HASHTAG));
  const parts = [];
  let at = 0;
  for (const [start, end] of ranges) {
    parts.push(linked(text, tokens, at, start), el("mark", {}, linked(text, tokens, start, end)));
    at = end;
  }
  return [parts, linked(text, tokens, at, text.length)];
}

function byline({ id, text, author, created_at: createdAt }) {
  return el("footer", {},
    author && el("bdi.author", {}, author),
    createdAt && el("time", { datetime: createdAt, title: `Post ${id}` }, `${time(createdAt)} UTC`),
    el("a.aside", { href: linkTo("ask", { post: text }) }, "Ask about this"));
}

export function postList(posts, rangesOf) {
  return el("ul.posts", {}, posts.map((post) =>
    el("li", {}, el("p.text", { dir: "auto" }, marked(post.text, rangesOf(post))), post.id !== null && byline(post))));
}
