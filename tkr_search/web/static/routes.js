// All state is in the URL's fragment, so any view can be linked, and no pasted post is sent in a URL.

import { queryString } from "./api.js";

const SEVERAL = /^(?:other_)?(?:author|language|where)$/;

export function linkTo(view, parameters = {}) {
  const query = queryString(parameters);
  return `#/${view}${query && "?"}${query}`;
}

export function currentRoute() {
  const [, view = "", query = ""] = location.hash.match(/^#\/(\w*)\??(.*)$/) ?? [];
  const given = new URLSearchParams(query);
  const values = [...given.keys()].map((name) => [name, SEVERAL.test(name) ? given.getAll(name) : given.get(name)]);
  return { view, parameters: Object.fromEntries(values) };
}

/** Going to where one already is loads it again. */
export function go(link) {
  const before = location.hash;
  location.hash = link;
  if (location.hash === before) dispatchEvent(new Event("reopen"));
}

/** The current view with some parameters changed; null removes one. */
export function changed(changes) {
  const { view, parameters } = currentRoute();
  return linkTo(view, { ...parameters, ...changes });
}
