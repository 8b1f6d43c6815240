// A selection, as the API takes it, and the links that lead to one.

import { currentRoute, linkTo } from "./routes.js";

export const CONDITIONS = ["hashtag", "query", "since", "until", "author", "language", "where"];

/** Those conditions that the parameters give under a prefix. */
export function conditionsIn(parameters, prefix = "") {
  return Object.fromEntries(CONDITIONS.map((name) => [name, parameters[prefix + name]]));
}

export function prefixed(selection, prefix) {
  return Object.fromEntries(CONDITIONS.map((name) => [prefix + name, selection[name] ?? null]));
}

export function selectionOf({ tag, q, ...others }) {
  return conditionsIn({ ...others, hashtag: tag, query: q });
}

export function selectionLink({ hashtag, query, ...others }, shown = {}) {
  const view = hashtag ? "hashtag" : query ? "search" : "posts";
  return linkTo(view, { tag: hashtag, q: query, ...others, ...shown });
}

/** It keeps the period that is in view. */
export function hashtagLink(hashtag) {
  const { since, until } = currentRoute().parameters;
  return selectionLink({ hashtag, since, until });
}

export function titleOf({ hashtag, query }) {
  if (hashtag) return `#${hashtag.replace(/^#/, "")}`;
  return query ? `Posts with “${query}”` : "All posts";
}

/** Each condition in words, with the selection that lacks it. */
export function partsOf(selection) {
  const words = {
    hashtag: (tag) => `#${tag.replace(/^#/, "")}`, query: (text) => `“${text}”`, since: (day) => `from ${day}`,
    until: (day) => `to ${day}`, author: (name) => `by ${name}`, language: (code) => `in ${code}`, where: String,
  };
  return CONDITIONS.flatMap((name) => [selection[name] || []].flat().map((value, at, all) => ({
    name,
    label: words[name](value),
    without: { ...selection, [name]: all.length > 1 ? all.filter((_, other) => other !== at) : null },
  })));
}

export const inWords = (selection) => partsOf(selection).map(({ label }) => label).join(", ") || "all posts";
