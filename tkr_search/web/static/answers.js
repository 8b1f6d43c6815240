// Answers with what bears them out: source posts with the span marked, counts, or the posts of each view.

import { bars } from "./bars.js";
import { copyable, el, fill } from "./dom.js";
import { counted, percent, time } from "./format.js";
import { hashtagChips } from "./panel.js";
import { postList } from "./posts.js";
import { freshLink } from "./selection.js";
import { countTable } from "./tables.js";

const [POSTS_SHOWN, COUNTS_SHOWN, MOST_COUNTS] = [3, 10, 200];
const OF_MANY_POSTS = ["counts", "views"];
const SOURCES = { hashtag: "in the post", extractor: "inferred" };
const ORIGINS = { post: "from the post", thread: "from its thread", topic: "from other posts on its topic" };

function origins(topics) {
  const tagged = topics.filter((topic) => topic.hashtag);
  return tagged.length
    ? hashtagChips(tagged.map(({ hashtag, source }) => ({ hashtag, note: SOURCES[source] })))
    : el("p.hint", {}, `From ${counted(topics[0].posts, "related post")}`);
}

function knowledge({ topics, concepts, attention }) {
  if (!concepts.length) {
    return [el("h3", {}, "Topic knowledge"), el("p.hint", {}, "None was found, so the post was read alone.")];
  }
  // With several topics, nothing says which of them a concept came from.
  const tag = topics.length === 1 && topics[0].hashtag;
  const rows = concepts.map((concept, at) => ({
    label: concept,
    size: attention[at] ?? 0,
    note: percent(attention[at] ?? 0),
    href: freshLink(tag ? { hashtag: tag, concept } : { query: concept }),
  }));
  const weighed = attention.length > 0;
  return [
    el("h3", {}, weighed ? "Concepts the reader attended to" : "Topic knowledge"),
    weighed
      ? bars(rows.sort((a, b) => b.size - a.size))
      : el("p.chips", {}, rows.map(({ label, href }) => el("a.chip", { href }, label))),
    origins(topics),
  ];
}

function claims(title, list) {
  return list.length > 0 && [
    el("h3", {}, title),
    list.map(({ value, time: first, posts }) =>
      el("details.claim", {},
        el("summary", {}, el("strong", {}, value), ` ${first ? `from ${time(first)}, ` : ""}in ${counted(posts.length, "post")}`),
        postList(posts))),
  ];
}

function sources({ posts, items }) {
  if (items.length) {
    return items.map((item) => [el("h3", {}, item), postList(posts.filter((post) => post.answer === item).slice(0, 1))]);
  }
  const further = posts.slice(POSTS_SHOWN);
  return [
    postList(posts.slice(0, POSTS_SHOWN)),
    further.length > 0 && el("details", {}, el("summary", {}, counted(further.length, "more post")), postList(further)),
  ];
}

function countsShown(counts) {
  const [first, further] = [counts.slice(0, COUNTS_SHOWN), counts.slice(0, MOST_COUNTS)];
  const node = el("div");
  const label = further.length < counts.length ? `Show ${further.length} of ${counts.length}` : `Show all ${counts.length}`;
  const more = el("button.plain", { type: "button", onclick: () => fill(node, countTable(further)).querySelector("[tabindex]").focus() }, label);
  return fill(node, countTable(first), further.length > first.length && more);
}

/** Each side of a comparison has its own views. */
function viewsShown(views) {
  const view = ({ name, posts, examples }, rank) =>
    el("details.view", { open: rank === 0 }, el("summary", {}, el("strong", {}, name), el("span.muted", {}, counted(posts, "post"))), postList(examples));
  const sides = [...new Set(views.map(({ side }) => side))];
  return el(sides.length > 1 ? "div.columns.even" : "div", {}, sides.map((side) =>
    el("section", { "aria-label": side }, side && el("h3.side", {}, side), views.filter((each) => each.side === side).map(view))));
}

function manyPostsCard({ answer, source, score, sure, counts = [], views = [], command }) {
  const kind = source === "views" ? "Views in the posts" : score ? "A count of posts" : counts.length ? "Only the nearest count" : "No count";
  return el("section.card.stack.many", { "aria-label": "Answer" },
    el("div", {}, el(sure ? "p.hint" : "p.hint.problem", {}, kind), el("h2", { dir: "auto" }, answer)),
    counts.length > 1 && countsShown(counts),
    views.length > 0 && viewsShown(views),
    command
      ? el("div", {}, el("p.hint", {}, counts.length || views.length ? "To repeat it, on the same store" : "The nearest command"), copyable("code", command))
      : el("p.hint", {}, "No command selects a theme or a concept, so keep this page’s link to repeat it."));
}

function answerCard(found, rank) {
  if (OF_MANY_POSTS.includes(found.source)) return manyPostsCard(found);
  const { answer, score, posts, sure, source, items, history, conflicts } = found;
  const agreed = sure && !items.length && posts.length > 1 ? `${posts.length} posts agree` : null;
  const summary = el("summary", {},
    el("h2", { dir: "auto" }, answer),
    el("span.muted", {}, [ORIGINS[source], agreed].filter(Boolean).join(" · ")),
    el(sure ? "span.score" : "span.score.doubtful", {}, `${sure ? "" : "unsure · "}score ${score.toFixed(2)}`));
  const evidence = el("div", {}, sources(found), claims("The figure changed", history), claims("Other posts disagree", conflicts));
  return el("details.card.answer", { open: rank === 0 },
    summary, el("div.evidence", {}, evidence, el("aside", {}, knowledge(posts[0]))));
}

export function answerCards(answers, unread, cause) {
  const isDoubtful = !answers[0].sure && !OF_MANY_POSTS.includes(answers[0].source);
  const doubt = cause === "posts_disagree" ? "The posts disagree" : "The posts probably do not say";
  return [
    unread ? el("p.doubt", { role: "status" }, unread) : isDoubtful && el("p.doubt", { role: "status" }, el("strong", {}, doubt), ". The best guess:"),
    el("div.stack", {}, answers.map(answerCard)),
  ];
}
