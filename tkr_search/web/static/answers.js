// An answer, its source posts with the span marked, and what the reader knew of their topic.

import { bars } from "./bars.js";
import { el } from "./dom.js";
import { counted, percent, time } from "./format.js";
import { hashtagChips } from "./panel.js";
import { answerRanges, postList } from "./posts.js";
import { linkTo } from "./routes.js";

const POSTS_SHOWN = 3;
const SOURCES = { hashtag: "in the post", extractor: "inferred" };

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
    href: tag ? linkTo("hashtag", { tag, concept }) : linkTo("search", { q: concept }),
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
      el("details", {},
        el("summary", {}, [value, first && `from ${time(first)} UTC`, counted(posts.length, "post")].filter(Boolean).join(" · ")),
        postList(posts, answerRanges))),
  ];
}

export function answerCard({ answer, score, posts, sure, source, items, history, conflicts }, rank) {
  const further = posts.slice(POSTS_SHOWN);
  const summary = el("summary", {},
    el("h2", { dir: "auto" }, answer),
    source === "topic" && el("span.muted", {}, "from other posts on its topic"),
    sure && !items.length && posts.length > 1 && el("span.muted", {}, `${posts.length} posts agree`),
    el(sure ? "span.score" : "span.score.doubtful", {}, `${sure ? "" : "unsure · "}score ${score.toFixed(2)}`));
  const sources = el("div", {},
    postList(posts.slice(0, POSTS_SHOWN), answerRanges),
    further.length > 0 &&
      el("details", {}, el("summary", {}, counted(further.length, "more post")), postList(further, answerRanges)),
    claims("The figure changed", history),
    claims("Other posts disagree", conflicts));
  return el("details.card.answer", { open: rank === 0 },
    summary, el("div.evidence", {}, sources, el("aside", {}, knowledge(posts[0]))));
}
