import { get } from "./api.js";
import { bars } from "./bars.js";
import { card, el, fill } from "./dom.js";
import { counted, number } from "./format.js";
import { Panel, empty, hashtagChips } from "./panel.js";
import { periodForm } from "./period-form.js";
import { postPanel } from "./post-panel.js";
import { changed, currentRoute, linkTo } from "./routes.js";
import { timelinePanel } from "./timeline.js";

const CONCEPTS = 12;
const RANKINGS = {
  pool: "Bars weigh how often a concept occurs here against how many hashtags share it.",
  background: "Bars weigh how often a concept occurs here against how common it is in English.",
};

function conceptCard({ concepts, ranking, words }) {
  // The hashtag's own words are in every post and in the heading, and would dwarf all other bars.
  const others = concepts.filter(({ concept }) => concept !== words).slice(0, CONCEPTS);
  if (!others.length) return card("Key concepts", empty("No concepts", "Try a longer period."));
  const rows = others.map(({ concept, score, count, pool_count: hashtags }) => ({
    label: concept,
    size: score,
    note: counted(count, "post"),
    href: changed({ concept }),
    title: `${concept}: score ${score.toFixed(3)}, found under ${counted(hashtags, "hashtag")}`,
  }));
  return card("Key concepts", el("p.hint", {}, RANKINGS[ranking], " Choose one to read its posts."), bars(rows));
}

function relatedCard({ related }) {
  const chips = hashtagChips(related.map(({ hashtag, posts }) => ({ hashtag, note: number(posts) })));
  return card("Related hashtags", related.length ? chips : el("p.muted", {}, "None shares a post with it."));
}

function facts({ hashtag, words, posts, texts, settled }) {
  return [
    words !== hashtag && el("span.words", {}, `“${words}”`),
    el("span", {}, counted(posts, "post")),
    texts !== posts && el("span", {}, `${number(texts)} distinct`),
    !settled && el("span.problem", {}, "The store is being written, so counts may lag."),
  ];
}

function markChosen(concepts, chosen) {
  for (const row of concepts.querySelectorAll("a.row")) {
    const isChosen = row.dataset.label === chosen;
    row.setAttribute("aria-current", isChosen);
    row.href = changed({ concept: isChosen ? null : row.dataset.label });
  }
}

export function hashtagView({ tag = "", since, until }, left) {
  const filters = { hashtag: tag, since, until };
  const [title, subtitle, body] = [el("h1", {}, `#${tag}`), el("p.facts"), new Panel(left)];
  let updateParts = () => {};

  body.load(async (signal) => {
    const summary = await get(`concepts/${encodeURIComponent(tag)}`, { k: CONCEPTS + 1, since, until }, signal);
    const [concepts, timeline, posts] = [conceptCard(summary), timelinePanel(filters, left), postPanel(filters, left)];
    fill(title, `#${summary.hashtag}`);
    fill(subtitle, facts(summary));
    updateParts = (parameters) => {
      markChosen(concepts, parameters.concept);
      timeline.update();
      posts.update(parameters);
      // On a phone the posts lie far below what was tapped.
      const isOutOfSight = posts.node.getBoundingClientRect().top > innerHeight - 100;
      if (isOutOfSight && (parameters.concept || parameters.at)) posts.node.scrollIntoView();
    };
    updateParts(currentRoute().parameters);
    return el("div.columns", {},
      el("div.stack", {}, concepts, relatedCard(summary)),
      el("div.stack", {}, timeline.node, posts.node));
  });

  const ask = el("a.button.primary", { href: linkTo("ask", filters) }, "Ask these posts");
  const heading = el("header.heading", {},
    el("div", {}, title, subtitle), periodForm({ since, until }, ask));
  return { title: `#${tag}`, content: [heading, body.node], update: (parameters) => updateParts(parameters) };
}
