// All state is in the URL's fragment, so any view can be linked, and no pasted post is sent in a URL.

import { queryString } from "./api.js";

const SEVERAL = /^(?:other_)?(?:author|language|where|at|concept_of|by)$/;

export function parsed(query) {
  const given = new URLSearchParams(query);
  return Object.fromEntries([...given.keys()].map((name) => [name, SEVERAL.test(name) ? given.getAll(name) : given.get(name)]));
}

export function currentRoute() {
  const [, view = "", query = ""] = location.hash.match(/^#\/(\w*)\??(.*)$/) ?? [];
  return { view, parameters: parsed(query) };
}

/** The time zone goes along to every view, unless the parameters name one or null. */
export function linkTo(view, parameters = {}) {
  const { timezone = currentRoute().parameters.timezone } = parameters;
  const query = queryString({ ...parameters, timezone });
  return `#/${view}${query && "?"}${query}`;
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
