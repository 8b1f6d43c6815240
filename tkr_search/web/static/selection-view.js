// A hashtag, a search or any other selection: its heading, and a tab for each thing to know about it.

import { get } from "./api.js";
import { briefTab } from "./brief-tab.js";
import { compareTab } from "./compare-tab.js";
import { countsTab } from "./counts-tab.js";
import { el, fill } from "./dom.js";
import { estimateTab } from "./estimate-tab.js";
import { selectionBar } from "./filters.js";
import { counted, number } from "./format.js";
import { Panel, downloadButton, selectionNotes, unknownHashtag } from "./panel.js";
import { postsTab } from "./posts-tab.js";
import { currentRoute, linkTo } from "./routes.js";
import { parametersOf, selectionLink, selectionOf, titleOf } from "./selection.js";
import { themesTab } from "./themes.js";

// Each takes what is shown and the signal that it was left. It gives its `content`, and perhaps an `update`.
const TABS = new Map([
  ["", ["Posts", postsTab]], ["brief", ["Brief", briefTab]], ["themes", ["Themes", themesTab]],
  ["counts", ["Counts", countsTab]], ["compare", ["Compare", compareTab]], ["estimate", ["Estimate", estimateTab]],
]);

/** The first number is that of the list and the download. */
function sizeInWords({ posts, texts }, distinct) {
  const [first, second] = distinct
    ? [counted(texts, "distinct post"), `${number(posts)} with copies`]
    : [counted(posts, "post"), `${number(texts)} distinct`];
  return [el("strong", {}, first), posts !== texts && el("span", {}, second)];
}

export function selectionView(first, left) {
  const [name, opened] = [TABS.has(first.tab) ? first.tab : "", selectionOf(first)];
  const [title, facts, notes, buttons] = [el("h1"), el("p.facts"), el("div.notes"), el("div.inline")];
  const [tabs, body] = [el("nav.tabs", { "aria-label": "Views of these posts" }), new Panel(left)];
  // What is counted outlasts a change of the selection. A comparison's second side, made from the first, does not.
  function link(chosen) {
    const { by, sum, base } = currentRoute().parameters;
    return selectionLink(chosen, { tab: name, by, sum, base });
  }
  const bar = selectionBar(link, [opened.hashtag ? "hashtag" : "query"]);
  let tab = null;

  function update(parameters, isReturn) {
    const selection = selectionOf(parameters);
    // A concept's bar counts copies once, and every other number counts them all.
    const distinct = parameters.copies ? parameters.copies === "no" : !name && Boolean(selection.concept);
    fill(title, titleOf(selection));
    fill(buttons,
      downloadButton("Download CSV", "export", { ...selection, distinct }, "posts.csv"),
      el("a.button.primary", { href: linkTo("ask", parametersOf(selection)) }, "Ask these posts"));
    fill(tabs, Array.from(TABS, ([tab, [label]]) =>
      el("a", { href: selectionLink(selection, { tab }), "aria-current": tab === name && "page" }, label)));
    [facts, notes].forEach((node) => fill(node));
    bar.update(selection);
    // One request tells whether the selection is sound, so that a fault in it is reported once.
    body.refresh(async (signal) => {
      const size = await get("size", selection, signal).catch((error) => {
        if (error.status === 422) bar.open(); // to mend what was typed
        throw error;
      });
      fill(facts, sizeInWords(size, distinct));
      if (size.near) return unknownHashtag(size.note, size.near);
      fill(notes, selectionNotes(selection, size));
      const shown = { selection, size, distinct, parameters, isReturn };
      if (tab?.update) tab.update(shown);
      else tab = TABS.get(name)[1](shown, left);
      return tab.content;
    });
  }
  update(first, true);
  const heading = el("header.heading", {}, el("div", {}, title, facts), buttons);
  return {
    title: opened.hashtag || !opened.query ? titleOf(opened) : opened.query,
    content: [heading, bar.node, notes, tabs, body.node],
    update,
  };
}
