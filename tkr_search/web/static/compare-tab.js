// What sets a selection apart from another.

import { get } from "./api.js";
import { bars } from "./bars.js";
import { card, el } from "./dom.js";
import { selectionForm } from "./filters.js";
import { counted, number } from "./format.js";
import { empty, loaded, selectionNotes, unknownHashtag } from "./panel.js";
import { changed, go } from "./routes.js";
import { everyPostLink, inWords, parametersOf, scopeOf, selectionIn, selectionLink, withConcept } from "./selection.js";

const [OTHER, CONCEPTS] = ["other_", 12];

function side({ posts, texts, concepts }, selection, beside) {
  // A hashtag's own words, or a chosen concept, are in the heading, and would dwarf all other bars.
  const own = [selection.hashtag?.replace(/^#/, "").toLowerCase(), selection.concept?.replaceAll(" ", "")];
  const rows = concepts.filter(({ concept }) => !own.includes(concept.replaceAll(" ", "")));
  return card(inWords(selection),
    el("p.hint", {}, el("a", { href: everyPostLink(selection) }, counted(posts, "post")),
      texts !== posts && `, ${number(texts)} distinct`),
    rows.length ? bars(rows.map(({ concept, score, count, other_count: others }) => ({
      label: concept,
      size: Math.sqrt(score), // G² grows as the square of a z-score
      note: `${number(count)} to ${number(others)}`,
      href: selectionLink(withConcept(selection, concept, beside)),
    }))) : empty("Nothing sets them apart"));
}

async function comparison(selection, size, other, signal) {
  if (scopeOf(selection) === scopeOf(other)) return empty("Both sides are the same posts", "Change a condition of the second.");
  const otherSize = await get("size", other, signal);
  if (otherSize.near) return unknownHashtag(otherSize.note, otherSize.near);
  const named = (own, { posts }) => [el("strong", {}, inWords(own)), ` (${counted(posts, "post")})`];
  const heading = el("div.versus", {},
    el("p", {}, named(selection, size), el("span.muted", {}, " against "), named(other, otherSize), " ",
      el("button.plain", { type: "button", onclick: () => document.querySelector(".second input").focus() }, "Change")),
    selectionNotes(other, otherSize));
  if (!(size.posts && otherSize.posts)) {
    return [heading, empty(`The ${size.posts ? "second" : "first"} side has no posts`, "Try fewer conditions.")];
  }
  const { compared } = await get("compare", { ...selection, ...parametersOf(other, OTHER), k: CONCEPTS }, signal);
  return el("div.stack", {}, heading,
    el("div.columns.even", {}, side(compared[0], selection, other), side(compared[1], other, selection)),
    el("p.hint", {}, "Bars show how surely a concept is commoner on its side. The numbers are its distinct posts there and on the other side."));
}

export function compareTab({ selection, size, parameters }, left) {
  const other = parameters.compared ? selectionIn({ ...parameters, other_timezone: parameters.timezone }, OTHER) : selection;
  const submit = (chosen) => go(changed({ ...parametersOf(chosen, OTHER), other_timezone: null, compared: "yes" }));
  const choice = card("Compare with",
    !parameters.compared && el("p.hint", {}, "The second side starts as a copy of the first. Change what should differ."),
    el("div.second", {}, selectionForm(other, "Compare", submit, false)));
  const sides = parameters.compared && loaded(left, (signal) => comparison(selection, size, other, signal));
  return { content: el("div.stack", {}, sides, choice) };
}
