// A hashtag, a search or any other selection: its heading, and a tab for each thing to know about it.

import { forPeople, get } from "./api.js";
import { briefTab } from "./brief-tab.js";
import { compareTab } from "./compare-tab.js";
import { el, fill } from "./dom.js";
import { conditionChips, selectionForm } from "./filters.js";
import { counted, number } from "./format.js";
import { downloadButton, loaded, unknownHashtag } from "./panel.js";
import { postsTab } from "./posts-tab.js";
import { currentRoute, go, linkTo } from "./routes.js";
import { CONDITIONS, selectionLink, selectionOf, titleOf } from "./selection.js";
import { themesTab } from "./themes.js";
import { undatedNote } from "./timeline.js";

// Each takes the selection, the signal that it was left, and the view's parameters.
const TABS = new Map([
  ["", ["Posts", postsTab]], ["brief", ["Brief", briefTab]], ["themes", ["Themes", themesTab]], ["compare", ["Compare", compareTab]],
]);

function tools(selection, tab) {
  const link = (chosen) => selectionLink(chosen, { tab });
  const filters = el("div.card", { hidden: true }, selectionForm(selection, "Apply", (chosen) => go(link(chosen))));
  const onclick = ({ target }) => target.setAttribute("aria-expanded", !(filters.hidden = !filters.hidden));
  const isDated = selection.since || selection.until;
  const buttons = el("div.inline", {},
    el("button", { type: "button", "aria-expanded": "false", onclick }, "Narrow"),
    isDated && el("a.button", { href: link({ ...selection, since: null, until: null }) }, "All time"),
    downloadButton("Download CSV", "export", selection, "posts.csv"),
    el("a.button.primary", { href: linkTo("ask", selection) }, "Ask these posts"));
  const inTitle = selection.hashtag ? "hashtag" : "query";
  return { buttons, filters, chips: conditionChips(selection, CONDITIONS.filter((name) => name !== inTitle), link) };
}

export function selectionView(parameters, left) {
  const [selection, tab] = [selectionOf(parameters), TABS.has(parameters.tab) ? parameters.tab : ""];
  const [facts, notes, { buttons, filters, chips }] = [el("p.facts"), el("div"), tools(selection, tab)];
  let update = null;
  // One request tells whether the selection is sound, so that a fault in it is reported once.
  const body = loaded(left, async (signal) => {
    const size = await get("size", selection, signal);
    fill(facts, el("span", {}, counted(size.posts, "post")), size.texts !== size.posts && el("span", {}, `${number(size.texts)} distinct`));
    if (size.near) return unknownHashtag(size.note, size.near);
    fill(notes, size.notes.map((note) => el("p.hint.problem", {}, forPeople(note))),
      (selection.since || selection.until) && undatedNote(size.undated, "in any period"));
    const shown = TABS.get(tab)[1](selection, left, { ...currentRoute().parameters, facts, size });
    update = shown.update;
    return shown.content;
  });
  const tabs = el("nav.tabs", { "aria-label": "Views of these posts" }, Array.from(TABS, ([name, [label]]) =>
    el("a", { href: selectionLink(selection, { tab: name }), "aria-current": name === tab && "page" }, label)));
  const heading = el("header.heading", {}, el("div", {}, el("h1", {}, titleOf(selection)), facts, notes), buttons);
  return {
    title: selection.hashtag || !selection.query ? titleOf(selection) : selection.query,
    content: [heading, filters, chips, tabs, body],
    update: (...news) => update?.(...news),
  };
}
