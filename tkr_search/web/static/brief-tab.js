// What happened: telling posts in order of time, the figures that they bear out, and the main accounts.

import { forPeople, get } from "./api.js";
import { bars } from "./bars.js";
import { card, el } from "./dom.js";
import { counted, number, time } from "./format.js";
import { downloadButton, empty, loaded, loading } from "./panel.js";
import { postItem, postList } from "./posts.js";
import { everyPostLink } from "./selection.js";
import { timelinePanel } from "./timeline.js";

function story({ posts, disputes }) {
  const items = posts.map(postItem);
  for (const { position, by } of disputes) {
    items[position].append(el("div.dispute", {}, el("strong", { title: "A model judged this. It does not say who is right." }, "Disputed by"), postList([by])));
  }
  return el("ul.posts", {}, items);
}

function figure({ what, values }) {
  const reported = ({ value, time: first, id, text }, at) =>
    el(at ? "details.claim.earlier" : "details.claim", {},
      el("summary", {}, at > 0 && "Earlier: ", el("strong", {}, `${number(value)} ${what}`), first && ` from ${time(first)}`),
      postList([{ id, text, created_at: first }]));
  return el("div.figure", {}, values.toReversed().map(reported));
}

function figureCard({ figures, note }) {
  return card("Key figures",
    el("p.hint", {}, figures.length ? "The readers’ answers, with the values that they replaced. Each opens its first post." : forPeople(note)),
    figures.map(figure));
}

function accountCard({ accounts, anonymous, reposts_field: field }, selection) {
  const kinds = Object.entries(accounts).filter(([, counts]) => counts.length);
  const hints = {
    active: anonymous > 0 && `This leaves out ${counted(anonymous, "post")} with no author.`,
    reposted: field && `By the posts’ own ${field}.`,
  };
  return kinds.length > 0 && card("Accounts", kinds.map(([kind, counts]) => [
    el("h3", {}, `Most ${kind}`),
    hints[kind] && el("p.hint", {}, hints[kind]),
    bars(counts.map(({ value, posts, sum = posts }) => ({
      label: value,
      size: sum,
      note: counted(sum, kind === "reposted" ? "repost" : "post"),
      href: kind === "active" && everyPostLink({ ...selection, author: [value] }),
    }))),
  ]));
}

export function briefTab({ selection }, left) {
  const content = loaded(left, async (signal) => {
    const brief = await get("brief", selection, signal);
    if (!brief.total) return empty("No posts match", "Try fewer conditions or a longer period.");
    const sample = brief.sampled < brief.texts ? `, chosen from a sample of ${number(brief.sampled)}` : "";
    return el("div.columns.wide-first", {},
      card("What happened",
        el("p.hint", {}, `The posts that tell the most, in order of time${sample}.`),
        story(brief),
        el("div.inline", {},
          downloadButton("Download as a page", "brief", { ...selection, format: "html" }, "brief.html"),
          downloadButton("As Markdown", "brief", { ...selection, format: "md" }, "brief.md"))),
      el("div.stack", {}, figureCard(brief), timelinePanel(left).update(selection), accountCard(brief, selection)));
  }, loading("Writing the brief. The first time, this can take a minute."));
  return { content };
}
