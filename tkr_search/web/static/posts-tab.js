// A selection's concepts and timeline, and the posts behind each bar.

import { get } from "./api.js";
import { bars, markChosen } from "./bars.js";
import { bringIntoView, card, el } from "./dom.js";
import { counted } from "./format.js";
import { empty, hashtagChips, loaded } from "./panel.js";
import { postPanel } from "./post-panel.js";
import { currentRoute } from "./routes.js";
import { timelinePanel } from "./timeline.js";

const CONCEPTS = 12;
const RANKINGS = {
  pool: "Bars weigh how often a concept occurs here against how many hashtags share it.",
  background: "Bars weigh how often a concept occurs here against how common it is in English.",
};

function conceptCard({ concepts, ranking, words }) {
  // The hashtag's own words are in every post and in the heading, and would dwarf all other bars.
  const others = concepts.filter(({ concept }) => concept !== words).slice(0, CONCEPTS);
  if (!others.length) return card("Key concepts", empty("No concepts"));
  const rows = others.map(({ concept, score, count, pool_count: hashtags }) => ({
    label: concept,
    key: concept,
    size: score,
    note: counted(count, "post"),
    title: `${concept}: score ${score.toFixed(3)}, found under ${counted(hashtags, "hashtag")}`,
  }));
  return card("Key concepts", el("p.hint", {}, RANKINGS[ranking], " Copies count once."), bars(rows));
}

function relatedCard({ related }) {
  const chips = related.map(({ hashtag, posts }) => ({ hashtag, title: `On ${counted(posts, "post")} here` }));
  return related.length > 0 && card("Related hashtags", hashtagChips(chips));
}

export function postsTab(selection, left, { facts, size }) {
  let update = null;
  const content = loaded(left, async (signal) => {
    const summary = await get("concepts", { ...selection, k: CONCEPTS + 1 }, signal);
    const [concepts, posts] = [conceptCard(summary), postPanel(selection, summary, left)];
    const timeline = size.posts > 0 && timelinePanel(selection, left);
    if (summary.words && summary.words !== summary.hashtag) facts.prepend(el("span.words", {}, `“${summary.words}”`));
    if (!summary.settled) facts.append(el("span.problem", {}, "The store is being written, so counts may lag."));
    update = (parameters, isReturn) => {
      markChosen(concepts, "concept");
      if (timeline) timeline.update();
      posts.update(parameters);
      if (!isReturn && (parameters.concept || parameters.at)) bringIntoView(posts.node);
    };
    update(currentRoute().parameters, true);
    if (!timeline) return posts.node;
    return el("div.columns", {}, el("div.stack", {}, concepts, relatedCard(summary)), el("div.stack", {}, timeline.node, posts.node));
  });
  return { content, update: (...news) => update?.(...news) };
}
