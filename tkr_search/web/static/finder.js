// The search box: hashtags as you type, or a search of the posts.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { counted } from "./format.js";
import { go, linkTo } from "./routes.js";
import { selectionLink } from "./selection.js";

const SUGGESTIONS = 8;
const PAUSE_MS = 100;
const LONGEST_HASHTAG = 100;

/** The first is what Enter takes: the hashtag that is typed in full, a question, or else a search. */
async function suggestionsFor(text, signal) {
  const reply = text.length <= LONGEST_HASHTAG &&
    (await get("suggest", { typed: text, limit: SUGGESTIONS }, signal).catch(() => null));
  const typed = text.replace(/^#/, "").toLowerCase();
  const hashtags = (reply?.hashtags ?? []).map(({ hashtag, posts }) =>
    ({ label: `#${hashtag}`, note: counted(posts, "post"), link: selectionLink({ hashtag }) }));
  if (!typed) return hashtags;
  const search = { label: text, note: "Search posts", link: linkTo("search", { q: text }) };
  const ask = { label: text, note: "Ask", link: linkTo("ask", { q: text }) };
  if (/\s/.test(text)) return text.endsWith("?") ? [ask, search] : [search, ...hashtags, ask];
  const lookAlikes = { label: text, note: "Find similar hashtags", link: selectionLink({ hashtag: typed }) };
  if (hashtags[0]?.label === `#${typed}`) return [...hashtags, search];
  return [text.startsWith("#") ? lookAlikes : search, ...hashtags];
}

export function startFinder(form) {
  const [input, list] = [form.querySelector("input"), form.querySelector("ul")];
  let [options, active, isStale, timer, request] = [[], 0, true, 0, new AbortController()];

  function draw() {
    fill(list, options.map(({ label, note, link }, at) =>
      el("li", { id: `suggestion-${at}`, role: "option", "aria-selected": String(at === active), onclick: () => open(link) },
        el("span", {}, label), el("small", {}, note))));
    list.hidden = !options.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.hidden ? "" : `suggestion-${active}`);
  }
  function cancel() {
    clearTimeout(timer);
    request.abort();
    isStale = true;
  }
  function close() {
    cancel();
    options = [];
    draw();
  }
  function open(link) {
    input.value = "";
    input.blur();
    go(link);
  }
  /** Resolves to false if more was typed meanwhile. */
  async function suggest() {
    cancel();
    const { signal } = (request = new AbortController());
    const found = await suggestionsFor(input.value.trim(), signal);
    if (signal.aborted) return false;
    [options, active, isStale] = [found, 0, false];
    draw();
    return true;
  }

  input.addEventListener("input", () => {
    cancel();
    timer = setTimeout(suggest, PAUSE_MS);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    if (!options.length) return void suggest();
    active = (active + step + options.length) % options.length;
    draw();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // a blur would close it before the click
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const isCurrent = !isStale || (input.value.trim() && (await suggest()));
    if (isCurrent && options.length) open(options[active].link);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    event.preventDefault();
    input.focus();
  });
}
