// All state is in the URL's fragment, so any view can be linked, and no pasted post is sent in a URL.

import { withoutBlanks } from "./api.js";

export function linkTo(view, parameters = {}) {
  const query = String(new URLSearchParams(withoutBlanks(parameters)));
  return `#/${view}${query && "?"}${query}`;
}

export const hashtagLink = (tag) => linkTo("hashtag", { tag });

export function currentRoute() {
  const [, view = "", query = ""] = location.hash.match(/^#\/(\w*)\??(.*)$/) ?? [];
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** Going to where one already is loads it again. */
export function go(link) {
  const before = location.hash;
  location.hash = link;
  if (location.hash === before) dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The current view with some parameters changed; null removes one. */
export function changed(changes) {
  const { view, parameters } = currentRoute();
  return linkTo(view, { ...parameters, ...changes });
}
