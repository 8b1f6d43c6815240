// The posts of a hashtag or a search, narrowed by a concept and a period.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { periodOf } from "./format.js";
import { Panel, empty, loading } from "./panel.js";
import { phraseRanges, postList } from "./posts.js";
import { changed } from "./routes.js";

const FIRST_POSTS = 10;
const MOST_POSTS = 200;

/** A chosen month may reach beyond the dates of the view. */
function overlap({ since, until }, period) {
  if (!period) return { since, until };
  return {
    since: since > period.since ? since : period.since,
    until: until && until < period.until.slice(0, 10) ? until : period.until,
  };
}

function fetchPosts(filters, concept, limit, signal) {
  const { hashtag, since, until } = filters;
  return concept && hashtag
    ? get(`concepts/${encodeURIComponent(hashtag)}/posts`, { concept, since, until, limit }, signal)
    : get("search", { ...filters, limit, distinct: true }, signal);
}

export function postPanel(filters, left) {
  const panel = new Panel(left);
  const chosen = el("div.chips");
  const node = card("Posts", chosen, panel.node);
  node.tabIndex = -1;
  // These controls vanish when used, and would take the keyboard's place in the page with them.
  const keepFocus = () => node.focus({ preventScroll: true });
  const removable = (label, name) =>
    el("a.chip.on", { href: changed({ [name]: null }), "aria-label": `Remove filter ${label}`, onclick: keepFocus },
      label, el("small", {}, "✕"));

  function update({ concept, at }) {
    const period = periodOf(at);
    const narrowed = { ...filters, ...overlap(filters, period) };
    const phrases = concept ? [concept] : (filters.query?.split(/\s+/) ?? []);
    const order = `${phrases.length ? "Best match" : "Newest"} first, copies left out`;
    fill(chosen, concept && removable(concept, "concept"), period && removable(period.name, "at"),
      el("span.hint", {}, order));

    const load = (limit, placeholder) => panel.load(async (signal) => {
      const { posts } = await fetchPosts(narrowed, concept, limit, signal);
      if (!posts.length) return empty("No posts match", "Try fewer words or a longer period.");
      const onclick = () => {
        keepFocus();
        load(Math.min(3 * limit, MOST_POSTS), null);
      };
      return [
        postList(posts, (post) => phraseRanges(post.text, phrases)),
        posts.length === limit && limit < MOST_POSTS && el("button", { type: "button", onclick }, "Show more"),
      ];
    }, placeholder);
    load(FIRST_POSTS, panel.node.hasChildNodes() ? null : loading());
  }

  return { node, update };
}
