// Posts, with their hashtags linked and parts of them marked.

import { el, fill } from "./dom.js";
import { time } from "./format.js";
import { linkTo } from "./routes.js";
import { hashtagLink } from "./selection.js";

// A post's own links are shown but never made clickable: nothing vouches for where they lead.
const WORD = "[\\p{L}\\p{M}\\p{Nd}_]";
const LINK_OR_HASHTAG = new RegExp(
  `(?:https?://|pic\\.twitter\\.com/)\\S+|(?<=^|[^\\p{L}\\p{M}\\p{Nd}_&]|#${WORD}+)#([\\p{Nd}_]*\\p{L}${WORD}*)`, "gu");
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };
const [LONG_POST, BEFORE_A_MARK, TELLING_OPENING] = [600, 150, 60];

function decoded(text) {
  return text.replace(/&(?:amp;)*(?:(amp|lt|gt|quot|apos|nbsp)|#(\d{1,6})|#(x[\da-f]{1,5}));/gi,
    (_, name, decimal, hex) => (name ? ENTITIES[name.toLowerCase()] : String.fromCodePoint(Number(decimal ?? `0${hex}`))));
}

/** The API counts code points; JavaScript counts UTF-16 units, of which an emoji has two. */
function rangesOf({ text, marks, start = null, end }) {
  const points = Array.from(text);
  const ranges = marks ?? (start === null ? [] : [[start, end]]);
  return ranges.map((range) => range.map((at) => points.slice(0, at).join("").length));
}

/** A retweet's last hashtag may have been cut short. */
function tokensOf({ text, hashtags }) {
  const isCut = ({ index, 0: whole }) => /^(?:…| \.\.\.)$/.test(text.slice(index + whole.length));
  return Array.from(text.matchAll(LINK_OR_HASHTAG))
    .filter((token) => !token[1] || !isCut(token) || hashtags?.includes(token[1].toLowerCase()));
}

/** The text from `start` to `end`. A hashtag that a mark cuts in two is linked in both parts. */
function linked(text, tokens, start, end) {
  const parts = [];
  let at = start;
  for (const { index, 0: whole, 1: hashtag } of tokens) {
    const [from, to] = [Math.max(index, start), Math.min(index + whole.length, end)];
    if (from >= to) continue;
    const shown = decoded(text.slice(from, to));
    const token = hashtag ? el("a", { href: hashtagLink(hashtag.toLowerCase()) }, shown) : el("span.muted", {}, shown);
    parts.push(decoded(text.slice(at, from)), token);
    at = to;
  }
  return [parts, decoded(text.slice(at, end))];
}

function marked(post, ranges, from = 0, to = post.text.length) {
  const [{ text }, tokens, parts] = [post, tokensOf(post), []];
  let at = from;
  for (const [start, end] of ranges.filter(([first]) => first < to)) {
    parts.push(linked(text, tokens, at, start), el("mark", {}, linked(text, tokens, start, Math.min(end, to))));
    at = Math.min(end, to);
  }
  return [from > 0 && "… ", parts, linked(text, tokens, at, to), to < text.length && " …"];
}

/** A long post shows the part around its first mark. */
function body(post) {
  const [ranges, node] = [rangesOf(post), el("p.text", { dir: "auto", tabindex: -1 })];
  if (post.text.length <= LONG_POST) return fill(node, marked(post, ranges));
  const mark = ranges[0]?.[0] ?? 0;
  const earliest = Math.max(0, mark - BEFORE_A_MARK);
  const from = earliest && earliest + post.text.slice(earliest, mark).indexOf(" ") + 1;
  const onclick = ({ target }) => {
    fill(node, marked(post, ranges)).focus({ preventScroll: true });
    target.remove();
  };
  const to = Math.min(from + LONG_POST - BEFORE_A_MARK, post.text.length);
  return [fill(node, marked(post, ranges, from, to)), el("button.plain", { type: "button", onclick }, "Show the whole post")];
}

function quoted({ id, author, text }) {
  return el("blockquote.quote", {},
    el("p.hint", {}, "Quoting ", author ? el("bdi.author", {}, author) : "a post"),
    text ? body({ text }) : el("p.hint", {}, id));
}

function byline({ id, key, platform_id: platformId, text, author, created_at: createdAt, depth, isOpen }) {
  const [name, isInThread] = [key ?? platformId, depth !== undefined];
  const thread = linkTo("thread", name ? { id: name } : { id, text: Array.from(text).slice(0, TELLING_OPENING).join("") });
  return el("footer", {},
    author && el("bdi.author", {}, author),
    createdAt ? el("time", { datetime: createdAt }, time(createdAt)) : el("span", {}, "no date"),
    el("span.id", { title: "The post's id" }, id),
    !isOpen && el("span.aside", {},
      !isInThread && el("a", { href: thread }, "Thread"),
      el("a", { href: isInThread ? thread : linkTo("ask", { post: text, post_id: name ?? id }) }, "Ask about this")));
}

export const postItem = (post) => el("li", { tabindex: -1 }, body(post), post.quote && quoted(post.quote), post.id !== null && byline(post));
export const postList = (posts) => el("ul.posts", {}, posts.map(postItem));
