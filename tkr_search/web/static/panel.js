// A part of the page that loads its content: its loading, empty and error states.

import { download } from "./api.js";
import { el, fill } from "./dom.js";
import { changed, currentRoute } from "./routes.js";
import { hashtagLink } from "./selection.js";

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

/** Each leads to the same view, with it in place of the hashtag that the message names. */
function nearChips(message, near) {
  const mistyped = message.match(/#(\S+)\./)?.[1] ?? "";
  const same = (text) => text.replace(/^#/, "").toLowerCase() === mistyped;
  const mended = (hashtag) => Object.entries(currentRoute().parameters).flatMap(([name, value]) => {
    if (/^(?:other_)?(?:hash)?tag$/.test(name)) return same(value) ? [[name, hashtag]] : [];
    const isText = /^(?:other_)?q(?:uery)?$/.test(name);
    return isText ? [[name, value.replace(/#[\p{L}\p{M}\p{N}_]+/gu, (tag) => (same(tag) ? `#${hashtag}` : tag))]] : [];
  });
  return hashtagChips(near.map((hashtag) => ({ hashtag, href: changed(Object.fromEntries(mended(hashtag))) })));
}

export function unknownHashtag(message, near) {
  return el("div.state", { role: "alert" },
    el("strong", {}, "No post has that hashtag"),
    el("p.muted", {}, near.length ? "Did you mean one of these?" : "Type a part of it in the search box."),
    nearChips(message, near));
}

function failed(error, retry) {
  if (error.status === 404 && error.near) return unknownHashtag(error.message, error.near);
  const mayPass = ![413, 414, 422].includes(error.status);
  return el("div.state", { role: "alert" },
    el("p.problem", {}, error.message),
    mayPass && el("button", { type: "button", onclick: retry }, "Try again"));
}

export function downloadButton(label, route, parameters, name) {
  const problem = el("span.problem", { role: "alert", hidden: true });
  async function onclick({ target }) {
    [target.disabled, problem.hidden] = [true, true];
    await download(route, parameters, name).catch((error) => (fill(problem, error.message).hidden = false));
    target.disabled = false;
  }
  return [el("button", { type: "button", onclick }, label), problem];
}

export class Panel {
  node = el("div.panel");
  #request = new AbortController();

  /** `left` is the signal that the view has been left. */
  constructor(left) {
    left.addEventListener("abort", () => this.#request.abort());
  }

  show(...content) {
    this.#request.abort();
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
    fill(this.node, content);
  }
}

/** The node of a panel that loads once. */
export function loaded(left, draw, placeholder = loading()) {
  const panel = new Panel(left);
  panel.load(draw, placeholder);
  return panel.node;
}
