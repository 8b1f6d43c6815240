import { get } from "./api.js";
import { card, el } from "./dom.js";
import { hashtagBars } from "./home-view.js";
import { Panel, empty } from "./panel.js";
import { periodForm } from "./period-form.js";
import { postPanel } from "./post-panel.js";
import { timelinePanel } from "./timeline.js";

const HASHTAGS = 12;

export function searchView(parameters, left) {
  const { q: query = "", since, until } = parameters;
  const filters = { query, since, until };
  const [hashtags, timeline, posts] = [new Panel(left), timelinePanel(filters, left), postPanel(filters, left)];
  hashtags.load(async (signal) => {
    const found = await get("hashtags", { ...filters, limit: HASHTAGS }, signal);
    return found.hashtags.length ? hashtagBars(found.hashtags) : empty("No hashtags", found.note);
  });
  const update = ({ at }) => {
    timeline.update();
    posts.update({ at });
  };
  update(parameters);
  const content = [
    el("header.heading", {}, el("h1", {}, `Posts with “${query}”`), periodForm(filters)),
    el("div.columns", {},
      card("Their hashtags", hashtags.node),
      el("div.stack", {}, timeline.node, posts.node)),
  ];
  return { title: query, content, update };
}
