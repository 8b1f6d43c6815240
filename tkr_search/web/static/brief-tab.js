// What happened: telling posts in order of time, the figures that they gave, and the main accounts.

import { get } from "./api.js";
import { bars } from "./bars.js";
import { card, el } from "./dom.js";
import { counted, number, time } from "./format.js";
import { downloadButton, empty, loaded } from "./panel.js";
import { postList } from "./posts.js";
import { selectionLink } from "./selection.js";
import { timelinePanel } from "./timeline.js";

function figureCard(figures) {
  const reported = (what) => ({ value, texts, time: first, id, text }) =>
    el("details.claim", {},
      el("summary", {}, el("strong", {}, `${number(value)} ${what}`), ` ${first ? `from ${time(first)}, ` : ""}in ${counted(texts, "post")}`),
      postList([{ id, text, created_at: first }]));
  return figures.length > 0 && card("Key figures",
    el("p.hint", {}, "As several posts gave them, right or wrong; a late value that few gave is missing. Each opens its first post."),
    figures.map(({ what, values }) => el("div.figure", {}, values.map(reported(what)))));
}

function accountCard({ accounts, anonymous }, selection) {
  const kinds = Object.entries(accounts).filter(([, counts]) => counts.length);
  return kinds.length > 0 && card("Accounts", kinds.map(([kind, counts]) => [
    el("h3", {}, `Most ${kind}`),
    kind === "active" && anonymous > 0 && el("p.hint", {}, `This leaves out ${counted(anonymous, "post")} with no author.`),
    bars(counts.map(({ value, posts }) => ({
      label: value,
      size: posts,
      note: counted(posts, "post"),
      href: kind === "active" && selectionLink({ ...selection, author: value }),
    }))),
  ]));
}

export function briefTab(selection, left) {
  const content = loaded(left, async (signal) => {
    const brief = await get("brief", selection, signal);
    if (!brief.total) return empty("No posts match", "Try fewer conditions or a longer period.");
    const sample = brief.sampled < brief.texts ? `, chosen from a sample of ${number(brief.sampled)}` : "";
    return el("div.columns.wide-first", {},
      card("What happened",
        el("p.hint", {}, `The posts that tell the most, in order of time${sample}.`),
        postList(brief.posts),
        el("div.inline", {},
          downloadButton("Download as a page", "brief", { ...selection, format: "html" }, "brief.html"),
          downloadButton("As Markdown", "brief", { ...selection, format: "md" }, "brief.md"))),
      el("div.stack", {}, timelinePanel(selection, left, true).node, figureCard(brief.figures), accountCard(brief, selection)));
  });
  return { content };
}
