// The posts of a selection, narrowed by a concept and a period.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { counted, periodOf } from "./format.js";
import { pagedPosts } from "./paging.js";
import { Panel, empty, loaded, loading } from "./panel.js";
import { changed } from "./routes.js";

const FEW_POSTS = 5;

/** A chosen month may reach beyond the dates of the view, which the API gives in full. */
function overlap({ since, until }, period) {
  if (!period) return {};
  return { since: since > period.since ? since : period.since, until: until && until < period.until ? until : period.until };
}

function widened(selection, exact, left) {
  const node = loaded(left, async (signal) => {
    const found = await pagedPosts("related", (page) =>
      get("search", { ...selection, ...page, broad: true, distinct: true }, signal), "closest post");
    const also = found.concepts.length > 0 && ` It also sought ${found.concepts.join(", ")}.`;
    return found.total ? [el("p.hint", {}, "These need not hold every word, and are in no count here.", also), found.content]
      : empty("Nothing is related either");
  }, loading("Searching more widely…"));
  const reason = exact ? `Only ${counted(exact, "post")} had all the words` : "No post has all the words";
  return el("section.widened", { "aria-label": "Wider search" }, el("h3", {}, `${reason}, so the search was widened`), node);
}

/** `dates` are the ends of the selection's period, as full times. */
export function postPanel(selection, dates, left) {
  const [panel, chosen] = [new Panel(left), el("div.chips")];
  const node = card("Posts", chosen, panel.node);
  node.tabIndex = -1;
  // These controls vanish when used, and would take the keyboard's place in the page with them.
  const keepFocus = () => node.focus({ preventScroll: true });
  const removable = (label, name) =>
    el("a.chip.on", { href: changed({ [name]: null }), "aria-label": `Remove filter ${label}`, onclick: keepFocus },
      label, el("small", {}, "✕"));

  function update({ concept, at, copies }) {
    const period = periodOf(at);
    // A concept's bar counts copies once, and every other number counts them all.
    const distinct = copies ? copies === "no" : Boolean(concept);
    const narrowed = { ...selection, ...overlap(dates, period), concept, distinct, sort: "best" };
    const toggle = { href: changed({ copies: distinct ? "yes" : "no" }), onclick: keepFocus };
    fill(chosen, concept && removable(concept, "concept"), period && removable(period.name, "at"),
      el("span.hint", {}, `${selection.query ? "Best match" : "Newest"} first`),
      el("a.hint.toggle", toggle, distinct ? "Show copies too" : "Leave out copies"));
    panel.load(async (signal) => {
      const found = await pagedPosts("posts", (page) => get("search", { ...narrowed, ...page }, signal),
        distinct ? "distinct post" : "post");
      const mayWiden = /(?:^|\s)[^#\s]/.test(selection.query ?? "") && !concept && !period && found.total < FEW_POSTS;
      if (mayWiden) return [found.total > 0 && found.content, widened(selection, found.total, signal)];
      return found.total ? found.content : empty("No posts match", "Try fewer conditions or a longer period.");
    }, panel.node.hasChildNodes() ? null : loading());
  }

  return { node, update };
}
