// A selection's concepts, timeline and posts. Each chart shows the selection without what is chosen in that chart.

import { get } from "./api.js";
import { bars, markChosen } from "./bars.js";
import { bringIntoView, card, el } from "./dom.js";
import { counted } from "./format.js";
import { Panel, empty, hashtagChips } from "./panel.js";
import { postPanel } from "./post-panel.js";
import { edited, scopeOf, selectionLink, withConcept } from "./selection.js";
import { timelinePanel } from "./timeline.js";

const CONCEPTS = 12;
const RANKINGS = {
  pool: "Bars weigh how often a concept occurs here against how many hashtags share it.",
  background: "Bars weigh how often a concept occurs here against how common it is in English.",
};

function conceptCard({ concepts, ranking, hashtag, words, settled }) {
  // The hashtag's own words are in every post, and would dwarf all other bars.
  const others = concepts.filter(({ concept }) => concept !== words).slice(0, CONCEPTS);
  const rows = others.map(({ concept, score, count, pool_count: hashtags }) => ({
    label: concept,
    key: concept,
    size: score,
    note: counted(count, "post"),
    title: `${concept}: score ${score.toFixed(3)}, found under ${counted(hashtags, "hashtag")}`,
  }));
  return card("Key concepts",
    words && words !== hashtag && el("p.hint", {}, "The hashtag reads ", el("span.words", {}, `“${words}”`), "."),
    !settled && el("p.hint.problem", {}, "The store is being written, so counts may lag."),
    rows.length ? [el("p.hint", {}, RANKINGS[ranking], " Copies count once."), bars(rows)] : empty("No concepts"));
}

function relatedCard({ related }) {
  const chips = related.map(({ hashtag, posts }) => ({ hashtag, title: `On ${counted(posts, "post")} here` }));
  return related.length > 0 && card("Related hashtags", hashtagChips(chips));
}

export function postsTab(first, left) {
  const [concepts, timeline, posts] = [new Panel(left), timelinePanel(left), postPanel(left)];
  let mark = null;

  function update(shown) {
    const { selection, parameters, isReturn } = shown;
    const among = edited(selection, { concept: null });
    timeline.update(selection, { copies: parameters.copies });
    posts.update(shown);
    if (!isReturn && (selection.concept || selection.at)) bringIntoView(posts.node);
    mark = (node) => markChosen(node, selection.concept, (concept) => selectionLink(concept ? withConcept(among, concept) : among));
    mark(concepts.node);
    concepts.follow(scopeOf(among), async (signal) => {
      const summary = await get("concepts", { ...among, k: CONCEPTS + 1 }, signal);
      const node = el("div.stack", {}, conceptCard(summary), relatedCard(summary));
      mark(node);
      return node;
    });
  }
  if (!(first.size.posts || first.selection.concept || first.selection.at)) {
    posts.update(first);
    return { content: posts.node };
  }
  update(first);
  return { content: el("div.columns", {}, concepts.node, el("div.stack", {}, timeline.node, posts.node)), update };
}
