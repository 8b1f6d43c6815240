// A selection's themes, and the posts of each.

import { get } from "./api.js";
import { bars, markChosen } from "./bars.js";
import { bringIntoView, card, el, fill } from "./dom.js";
import { counted, number, percent } from "./format.js";
import { Panel, empty, loading } from "./panel.js";
import { postPanel } from "./post-panel.js";
import { postList } from "./posts.js";
import { NO_THEME, edited, scopeOf, selectionLink, themeId, withTheme } from "./selection.js";

const THEMES_SHOWN = 15;

export const findingThemes = () => loading("Finding themes. The first time, this can take a minute.");

export function themeBars({ themes, posts, unassigned, sampled, texts }) {
  if (!themes.length) return empty("No themes", "Too few posts share a subject.");
  const rows = themes.map(({ id, name, posts: size }) => ({ key: id, label: name, size, note: counted(size, "post") }));
  const rest = { key: NO_THEME, label: `In no theme (${percent(unassigned / posts)})`, size: 0, note: counted(unassigned, "post") };
  const list = bars(unassigned ? [...rows, rest] : rows);
  const folded = [...list.children].slice(THEMES_SHOWN, themes.length);
  folded.forEach((item) => item.classList.add("folded"));
  function onclick({ target }) {
    folded.forEach((item) => item.classList.remove("folded"));
    folded[0].firstChild.focus({ preventScroll: true });
    target.remove();
  }
  return el("div.themes", {}, list,
    folded.length > 0 && el("button.plain", { type: "button", onclick }, `Show all ${themes.length} themes`),
    sampled < texts && el("p.hint", {}, `Learned from a sample of ${number(sampled)}.`));
}

/** Links each bar to its theme of the posts `among`. */
export function linkThemes(node, { themes }, among, chosen = null) {
  const named = (id) => withTheme(among, themes.find((each) => each.id === id) ?? { id });
  markChosen(node, chosen, (id) => selectionLink(id ? named(id) : among, { tab: "themes" }));
  return node;
}

function themeCard({ name, concepts, examples }) {
  return card(name, el("p.hint", {}, concepts.map(({ concept }) => concept).join(", ")), el("h3", {}, "Typical posts"), postList(examples));
}

export function themesTab(first, left) {
  const [list, about, posts] = [new Panel(left), el("div"), postPanel(left)];
  const chosen = el("div.stack", {}, about, posts.node);
  let [found, mark] = [null, null];

  function update(shown) {
    const { selection, isReturn } = shown;
    const among = edited(selection, { theme: null });
    // A theme that was chosen before the selection changed is not one of those listed.
    const id = selection.theme_of === scopeOf(among) ? themeId(selection) : null;
    mark = (node) => {
      const theme = found.themes.find((each) => each.id === id);
      fill(about, theme ? themeCard(theme) : !selection.theme && found.themes.length > 0 && empty("Choose a theme to read its posts"));
      return linkThemes(node, found, among, id);
    };
    posts.node.hidden = !selection.theme;
    if (selection.theme) posts.update(shown);
    if (found?.scope === scopeOf(among)) mark(list.node);
    else fill(about);
    list.follow(scopeOf(among), async (signal) => {
      found = { ...(await get("themes", among, signal)), scope: scopeOf(among) };
      return mark(el("div", {}, themeBars(found)));
    }, findingThemes())?.then(() => selection.theme && !scrollY && bringIntoView(chosen));
    if (selection.theme && !isReturn) bringIntoView(chosen);
  }
  update(first);
  return { content: el("div.columns", {}, card("Themes", list.node), chosen), update };
}
