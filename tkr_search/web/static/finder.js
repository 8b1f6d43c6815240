// The search box: hashtags as you type, a search of the posts, an author, or the post with an id.

import { get } from "./api.js";
import { el, fill } from "./dom.js";
import { counted } from "./format.js";
import { go, linkTo } from "./routes.js";
import { freshLink } from "./selection.js";

const SUGGESTIONS = 8;
const PAUSE_MS = 100;
const LONGEST_HASHTAG = 100;
const SHORTEST_TELLING_ID = 7;

/** A post's id, as it is or at the end of its address. */
async function postNamed(text, signal) {
  const id = text.match(/^https?:\/\/.*\/([^/?#]+)\/?(?:[?#].*)?$/)?.[1] ?? text;
  const reply = await get("thread", { id, limit: 1 }, signal).catch((error) => error);
  return Boolean(reply.posts ?? reply.choices) && { label: id, note: "Open this post", link: linkTo("thread", { id }) };
}

/** The first is what Enter takes: a question, a post, an author, the hashtag that is typed in full, or else a search. */
async function suggestionsFor(text, signal) {
  const quietly = (route, parameters) => get(route, parameters, signal).catch(() => ({}));
  const [typed, isWord] = [text.replace(/^#/, "").toLowerCase(), /^[^#\s]\S*$/.test(text)];
  const [{ hashtags = [] }, post, byAuthor] = await Promise.all([
    text.length <= LONGEST_HASHTAG ? quietly("suggest", { typed: text, limit: SUGGESTIONS }) : {},
    isWord && postNamed(text, signal),
    isWord && /^@./.test(text) && quietly("size", { author: text }),
  ]);
  const tags = hashtags.map(({ hashtag, posts }) => ({ label: `#${hashtag}`, note: counted(posts, "post"), link: freshLink({ hashtag }) }));
  if (!typed) return tags;
  const search = { label: text, note: "Search posts", link: freshLink({ query: text }) };
  const ask = { label: text, note: "Ask", link: linkTo("ask", { q: text }) };
  if (/\s/.test(text)) return text.endsWith("?") ? [ask, search] : [search, ...tags, ask];
  const isTag = hashtags[0]?.hashtag === typed;
  if (!isWord) {
    const word = { label: text.slice(1), note: "Search posts", link: freshLink({ query: text.slice(1) }) };
    return isTag ? [...tags, word] : [{ label: text, note: "Find similar hashtags", link: freshLink({ hashtag: typed }) }, ...tags, word];
  }
  const author = byAuthor.posts > 0 &&
    { label: `by ${text}`, note: counted(byAuthor.posts, "post"), link: freshLink({ author: [text.slice(1)] }) };
  // A word that is also a small hashtag, or a row's number, is most likely meant as a word.
  const { posts: holding = 0 } = isTag || post ? await quietly("size", { query: text }) : {};
  const ordered = isTag && 2 * hashtags[0].posts >= holding ? [...tags, search] : [search, ...tags];
  return (holding && text.length < SHORTEST_TELLING_ID ? [author, ...ordered, post] : [post, author, ...ordered]).filter(Boolean);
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
