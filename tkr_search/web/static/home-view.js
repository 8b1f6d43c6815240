import { get, health } from "./api.js";
import { questionBox } from "./ask-view.js";
import { bars } from "./bars.js";
import { card, el, fill, form } from "./dom.js";
import { counted } from "./format.js";
import { empty, loaded } from "./panel.js";
import { go, linkTo } from "./routes.js";
import { freshLink, hashtagLink, selectionLink } from "./selection.js";
import { findingThemes, linkThemes, themeBars } from "./themes.js";
import { timelinePanel } from "./timeline.js";

const HASHTAGS = 10;
const STARTS = [["", "Read the posts"], ["counts", "Count"], ["compare", "Compare"], ["estimate", "Estimate a share"]];

async function largestHashtags(signal) {
  const { hashtags } = await get("hashtags", { limit: HASHTAGS }, signal);
  const rows = hashtags.map(({ hashtag, posts }) =>
    ({ label: `#${hashtag}`, size: posts, note: counted(posts, "post"), href: hashtagLink(hashtag) }));
  return rows.length ? bars(rows) : empty("No post has a hashtag");
}

function overview(all, left) {
  const themes = loaded(left, async (signal) => {
    const found = await get("themes", all, signal);
    return linkThemes(themeBars(found), found, all);
  }, findingThemes());
  themes.classList.add("slow");
  return el("div.columns.even", {},
    card("Themes", themes),
    el("div.stack", {}, timelinePanel(left).update(all), card("Largest hashtags", loaded(left, largestHashtags))));
}

export function homeView({ timezone }, left) {
  const size = el("p.facts");
  const body = loaded(left, async (signal) => {
    await get("hashtags", { limit: 1 }, signal); // a store that cannot be read is then reported once
    const { posts, hashtags } = await health(signal);
    fill(size, el("a", { href: freshLink({}) }, `${counted(posts, "post")} and ${counted(hashtags, "hashtag")}`));
    return posts ? overview({ timezone }, left) : empty("No posts yet", "Index a file of posts, then reload.");
  });
  const hero = el("header.hero", {},
    el("h1", {}, "What are people saying?"),
    size,
    form("form.question", (asked) => go(linkTo("ask", asked)), questionBox(), el("button.primary", {}, "Ask")),
    el("p.chips", {}, STARTS.map(([tab, label]) => el("a.chip", { href: selectionLink({ timezone }, { tab }) }, label))));
  return { title: "Explore", content: [hero, body] };
}
