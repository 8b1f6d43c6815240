// An answer, its source posts with the span marked, and what the reader knew of their topic.

import { bars } from "./bars.js";
import { el } from "./dom.js";
import { counted, percent, time } from "./format.js";
import { hashtagChips } from "./panel.js";
import { postList } from "./posts.js";
import { selectionLink } from "./selection.js";

const POSTS_SHOWN = 3;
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
    href: tag ? selectionLink({ hashtag: tag }, { concept }) : selectionLink({ query: concept }),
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
        el("summary", {}, el("strong", {}, value), ` ${first ? `from ${time(first)} UTC, ` : ""}in ${counted(posts.length, "post")}`),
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

function answerCard(found, rank) {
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
  const [{ sure }] = answers;
  const doubt = cause === "posts_disagree" ? "The posts disagree" : "The posts probably do not say";
  return [
    unread ? el("p.doubt", { role: "status" }, unread) : !sure && el("p.doubt", { role: "status" }, el("strong", {}, doubt), ". The best guess:"),
    el("div.stack", {}, answers.map(answerCard)),
  ];
}
