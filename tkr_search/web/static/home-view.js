import { get } from "./api.js";
import { bars } from "./bars.js";
import { card, el, fill, form } from "./dom.js";
import { counted, number } from "./format.js";
import { Panel, empty } from "./panel.js";
import { go, hashtagLink, linkTo } from "./routes.js";

const HASHTAGS = 30;

export function hashtagBars(hashtags) {
  return bars(hashtags.map(({ hashtag, posts }) =>
    ({ label: `#${hashtag}`, size: posts, note: number(posts), href: hashtagLink(hashtag) })));
}

export function homeView(parameters, left) {
  const [size, largest] = [el("p.facts"), new Panel(left)];
  largest.load(async (signal) => {
    const { hashtags } = await get("hashtags", { limit: HASHTAGS }, signal);
    get("health", {}, signal).then(
      (health) => fill(size, `${counted(health.posts, "post")} and ${counted(health.hashtags, "hashtag")}`),
      (error) => fill(size, el("span.problem", {}, error.message)));
    return hashtags.length
      ? el("div.in-columns", {}, hashtagBars(hashtags))
      : empty("No hashtags yet", "Add posts with tkr index FILE, then reload.");
  });
  const question = el("input", {
    name: "q", required: true, autocomplete: "off", "aria-label": "Question", placeholder: "Who, what, where, how many…",
  });
  const content = [
    el("header.hero", {},
      el("h1", {}, "What are people saying?"),
      size,
      form("form.question", (asked) => go(linkTo("ask", asked)), question, el("button.primary", {}, "Ask"))),
    card("Largest hashtags", largest.node),
  ];
  return { title: "Explore", content };
}
