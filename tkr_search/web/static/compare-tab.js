// What sets a selection apart from another.

import { get } from "./api.js";
import { bars } from "./bars.js";
import { card, el } from "./dom.js";
import { conditionChips, selectionForm } from "./filters.js";
import { counted, number } from "./format.js";
import { empty, loaded } from "./panel.js";
import { changed, go } from "./routes.js";
import { conditionsIn, inWords, prefixed, selectionLink } from "./selection.js";

const [OTHER, CONCEPTS] = ["other_", 12];

function side({ posts, texts, concepts }, selection) {
  // A hashtag's own words are in the heading, and would dwarf all other bars.
  const own = selection.hashtag?.replace(/^#/, "").toLowerCase();
  const rows = concepts.filter(({ concept }) => concept.replaceAll(" ", "") !== own).map(({ concept, score, count, other_count: others }) =>
    ({ label: concept, size: score, note: `${number(count)} to ${number(others)}` }));
  return card(inWords(selection),
    el("p.hint", {}, el("a", { href: selectionLink(selection) }, counted(posts, "post")), `, ${number(texts)} distinct`),
    rows.length ? bars(rows) : empty("Nothing sets them apart"));
}

export function compareTab(selection, left, parameters) {
  const other = conditionsIn(parameters, OTHER);
  const link = (chosen) => changed({ ...prefixed(chosen, OTHER), compared: "yes" });
  const sides = parameters.compared && loaded(left, async (signal) => {
    const { compared } = await get("compare", { ...selection, ...prefixed(other, OTHER), k: CONCEPTS }, signal);
    return el("div.stack", {},
      el("div.columns.even", {}, side(compared[0], selection), side(compared[1], other)),
      el("p.hint", {}, "Bars show how surely a concept is commoner on its side. The numbers are its distinct posts there and on the other side."));
  });
  const choice = card("Compare with",
    el("div.stack", {}, conditionChips(other, ["author", "language", "where"], link),
      selectionForm(other, "Compare", (chosen) => go(link(chosen)))));
  return { content: el("div.stack", {}, choice, sides) };
}
