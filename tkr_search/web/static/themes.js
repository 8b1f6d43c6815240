// A selection's themes, and the posts of each.

import { get } from "./api.js";
import { bars, markChosen } from "./bars.js";
import { bringIntoView, card, el } from "./dom.js";
import { counted, number } from "./format.js";
import { pagedPosts } from "./paging.js";
import { Panel, empty, loaded, loading } from "./panel.js";
import { postList } from "./posts.js";
import { currentRoute } from "./routes.js";

export const findingThemes = () => loading("Finding themes. The first time, this can take a minute.");

/** `linked` gives a theme's row its `href` or its `key`. */
export function themeBars({ themes, unassigned, sampled, texts }, linked) {
  if (!themes.length) return empty("Too few posts for themes");
  const notes = [
    unassigned > 0 && `${counted(unassigned, "post")} with too few words for a theme. `,
    sampled < texts && `Learned from a sample of ${number(sampled)}.`,
  ];
  const rows = themes.map(({ theme, name, posts }) => ({ label: name, size: posts, note: counted(posts, "post"), ...linked(theme) }));
  return [bars(rows), el("p.hint", {}, notes)];
}

async function themeCard(selection, { theme, name, concepts, examples }, signal) {
  const all = await pagedPosts("posts", (page) => get(`themes/${theme}/posts`, { ...selection, ...page }, signal));
  return el("div.stack", {},
    card(name, el("p.hint", {}, concepts.map(({ concept }) => concept).join(", ")), el("h3", {}, "Typical posts"), postList(examples)),
    card("Posts", el("p.hint", {}, "In random order"), all.content));
}

export function themesTab(selection, left) {
  let update = null;
  const content = loaded(left, async (signal) => {
    const found = await get("themes", selection, signal);
    const [list, chosen] = [card("Themes", themeBars(found, (theme) => ({ key: theme }))), new Panel(left)];
    list.classList.add("themes");
    update = (parameters, isReturn) => {
      markChosen(list, "theme");
      const theme = found.themes[parameters.theme - 1];
      if (!theme) return chosen.show(empty("Choose a theme to read its posts"));
      chosen.load((request) => themeCard(selection, theme, request)).then(() => isReturn || bringIntoView(chosen.node));
    };
    update(currentRoute().parameters, true);
    return found.themes.length ? el("div.columns", {}, list, chosen.node) : list;
  }, findingThemes());
  return { content, update: (...news) => update?.(...news) };
}
