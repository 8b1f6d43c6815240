// A part of the page that loads its content: its loading, empty and error states.

import { download, forPeople } from "./api.js";
import { el, fill } from "./dom.js";
import { counted } from "./format.js";
import { changed, currentRoute } from "./routes.js";
import { freshLink, hashtagLink } from "./selection.js";
import { reloadForChange, storeHasChanged } from "./store.js";

export function empty(title, advice) {
  return el("div.state", { role: "status" }, el("strong", {}, title), advice && el("p.muted", {}, advice));
}

export function loading(label = "Loading…") {
  return el("div.state.loading", { role: "status" }, el("span.spinner"), el("span.muted", {}, label));
}

export function hashtagChips(hashtags) {
  return el("ul.chips", {}, hashtags.map(({ hashtag, note, title, href = hashtagLink(hashtag) }) =>
    el("li", {}, el("a.chip", { href, title }, `#${hashtag}`, note && el("small", {}, note)))));
}

export function undatedNote(undated, where) {
  return undated > 0 && el("p.hint.undated", {}, `${counted(undated, "post")} with no date ${undated === 1 ? "is" : "are"} not ${where}.`);
}

/** What the user should know of a selection, from the reply that gives its size. */
export function selectionNotes({ since, until }, { notes, undated }) {
  return [notes.map((note) => el("p.hint.problem", {}, forPeople(note))), (since || until) && undatedNote(undated, "in any period")];
}

/** Each leads to the same view, with it in place of the `mistyped` hashtag. */
function nearChips(mistyped, near) {
  const same = (text) => text.replace(/^#/, "").toLowerCase() === mistyped;
  const mended = (hashtag) => Object.entries(currentRoute().parameters).flatMap(([name, value]) => {
    if (/^(?:other_)?(?:hash)?tag$/.test(name)) return same(value) ? [[name, hashtag]] : [];
    const isText = /^(?:other_)?q(?:uery)?$/.test(name);
    return isText ? [[name, value.replace(/#[\p{L}\p{M}\p{N}_]+/gu, (tag) => (same(tag) ? `#${hashtag}` : tag))]] : [];
  });
  return hashtagChips(near.map((hashtag) => ({ hashtag, href: changed(Object.fromEntries(mended(hashtag))) })));
}

export function unknownHashtag(message, near) {
  const mistyped = message.match(/#(\S+)\./)?.[1] ?? "";
  return el("div.state", { role: "alert" },
    el("strong", {}, `No post has the hashtag #${mistyped}`),
    near.length > 0 && [el("p.muted", {}, "Did you mean one of these?"), nearChips(mistyped, near)],
    el("a", { href: freshLink({ query: mistyped }) }, `Search the posts for “${mistyped}”`));
}

function failed(error, retry) {
  if (error.status === 404 && error.near) return unknownHashtag(error.message, error.near);
  const anew = { tab: "themes", theme: null, theme_of: null, concept_of: null };
  const mayPass = ![410, 413, 414, 422].includes(error.status);
  return el("div.state", { role: "alert" },
    el("p.problem", {}, error.message),
    error.status === 410 && currentRoute().parameters.theme && el("a.button", { href: changed(anew) }, "Go on without it"),
    mayPass && el("button", { type: "button", onclick: retry }, "Try again"));
}

/** `parameters` may be a function that gives them. If the store has changed, the page catches up with the file. */
export function downloadButton(label, route, parameters, name) {
  const problem = el("span.problem", { role: "alert", hidden: true });
  async function onclick({ target }) {
    if (target.ariaDisabled || target.form?.reportValidity() === false) return;
    [target.ariaDisabled, problem.hidden] = ["true", true];
    await download(route, typeof parameters === "function" ? parameters() : parameters, name).then(
      async () => (await storeHasChanged()) && target.isConnected && reloadForChange(),
      (error) => (fill(problem, error.message).hidden = false));
    target.ariaDisabled = null;
  }
  return [el("button", { type: "button", onclick }, label), problem];
}

export class Panel {
  node = el("div.panel");
  #request = new AbortController();
  #key = null;

  /** `left` is the signal that the view has been left. */
  constructor(left) {
    left.addEventListener("abort", () => this.#request.abort());
  }

  show(...content) {
    this.#request.abort();
    this.#key = null;
    this.node.removeAttribute("aria-busy");
    fill(this.node, content);
  }

  /** `draw` takes a signal and resolves to the content. With no `placeholder`, the old content stays meanwhile. */
  async load(draw, placeholder = loading()) {
    this.#request.abort();
    const { signal } = (this.#request = new AbortController());
    this.node.setAttribute("aria-busy", "true");
    if (placeholder) fill(this.node, placeholder);
    const content = await draw(signal).catch((error) => failed(error, () => this.load(draw)));
    if (signal.aborted) return;
    this.node.removeAttribute("aria-busy");
    if (content !== this.node.firstChild) fill(this.node, content); // putting it back would lose the focus
  }

  /** Loads it again, with the old content in view meanwhile. */
  refresh(draw) {
    return this.load(draw, this.node.hasChildNodes() ? null : loading());
  }

  /** Loads it unless the `key`, which stands for all that `draw` asks for, is the same as last time. */
  follow(key, draw, placeholder = undefined) {
    if (key === this.#key) return;
    this.#key = key;
    return placeholder ? this.load(draw, placeholder) : this.refresh(draw);
  }
}

/** The node of a panel that loads once. */
export function loaded(left, draw, placeholder = loading()) {
  const panel = new Panel(left);
  panel.load(draw, placeholder);
  return panel.node;
}
