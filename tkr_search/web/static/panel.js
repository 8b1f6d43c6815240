// A part of the page that loads its content: its loading, empty and error states.

import { el, fill } from "./dom.js";
import { hashtagLink } from "./routes.js";

export function empty(title, advice) {
  return el("div.state", { role: "status" }, el("strong", {}, title), advice && el("p.muted", {}, advice));
}

export function loading(label = "Loading…") {
  return el("div.state.loading", { role: "status" }, el("span.spinner"), el("span.muted", {}, label));
}

export function hashtagChips(hashtags) {
  return el("ul.chips", {}, hashtags.map(({ hashtag, note }) =>
    el("li", {}, el("a.chip", { href: hashtagLink(hashtag) }, `#${hashtag}`, note && el("small", {}, note)))));
}

function failed(error, retry) {
  if (error.status === 404) {
    return el("div.state", { role: "alert" },
      el("strong", {}, "No post has that hashtag"),
      el("p.muted", {}, error.near.length ? "Did you mean one of these?" : "Type its first letters in the search box."),
      hashtagChips(error.near.map((hashtag) => ({ hashtag }))));
  }
  const mayPass = ![413, 414, 422].includes(error.status);
  return el("div.state", { role: "alert" },
    el("p.problem", {}, error.message),
    mayPass && el("button", { type: "button", onclick: retry }, "Try again"));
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
