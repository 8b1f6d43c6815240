// The list of a selection's posts.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { counted } from "./format.js";
import { pagedPosts } from "./paging.js";
import { Panel, empty, loaded, loading } from "./panel.js";
import { changed } from "./routes.js";
import { CHOSEN, partsOf } from "./selection.js";

const FEW_POSTS = 5;

function widened(selection, exact, left) {
  const node = loaded(left, async (signal) => {
    const found = await pagedPosts("related", (page) =>
      get("search", { ...selection, ...page, broad: true, distinct: true }, signal), "closest post");
    const also = found.concepts.length > 0 && ` It also sought ${found.concepts.join(", ")}.`;
    const apart = "Those that lack a word are in no count, download or answer here.";
    return found.total ? [el("p.hint", {}, apart, also), found.content] : empty("Nothing is related either");
  }, loading("Searching more widely…"));
  const reason = exact ? `Only ${counted(exact, "post")} had all the words` : "No post has all the words";
  return el("section.widened", { "aria-label": "Wider search" }, el("h3", {}, `${reason}, so the search was widened`), node);
}

export function postPanel(left) {
  const [panel, order, toggle] = [new Panel(left), el("span.hint"), el("a.hint.toggle")];

  function update({ selection, distinct }) {
    const chosen = partsOf(selection).filter(({ name }) => CHOSEN.includes(name)).map(({ label }) => label);
    fill(order, [`${selection.query ? "Best match" : "Newest"} first`, ...chosen].join(" · "));
    fill(toggle, distinct ? "Show copies too" : "Leave out copies").href = changed({ copies: distinct ? "yes" : "no" });
    panel.refresh(async (signal) => {
      const found = await pagedPosts("posts", (page) => get("search", { ...selection, distinct, sort: "best", ...page }, signal),
        distinct ? "distinct post" : "post");
      const mayWiden = /(?:^|\s)[^#\s-]/.test(selection.query ?? "") && !chosen.length && found.total < FEW_POSTS;
      if (mayWiden) return [found.total > 0 && found.content, widened(selection, found.total, signal)];
      return found.total ? found.content : empty("No posts match", "Try fewer conditions or a longer period.");
    });
  }
  return { node: card("Posts", el("div.ends", {}, order, toggle), panel.node), update };
}
