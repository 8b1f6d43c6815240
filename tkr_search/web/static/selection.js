// The one selection: how the URL holds it, how it changes, and how it is put in words. The API takes it as it is.
//
// A theme or a concept is found in some posts, and would be another in others. So `theme_of` and `concept_of`
// hold the selection in which it was chosen, its scope. A link leaves out a scope that is just its own conditions.

import { queryString, withoutBlanks } from "./api.js";
import { periodName } from "./format.js";
import { currentRoute, linkTo, parsed } from "./routes.js";

export const TYPED = ["hashtag", "query", "since", "until", "author", "language", "where", "timezone"];
export const CHOSEN = ["at", "theme", "theme_of", "concept", "concept_of"];
export const NO_THEME = "none";
const [PARTS, EVERYTHING] = [[...TYPED, ...CHOSEN], "all"];

const picked = (values, names, prefix = "") => withoutBlanks(Object.fromEntries(names.map((name) => [name, values[prefix + name]])));
const spelled = (selection, names) => queryString(picked(selection, names)) || EVERYTHING;

/** The selection that the parameters give under a prefix, with its scopes. */
export function selectionIn(parameters, prefix = "") {
  const { theme_of: themeOf, concept_of: conceptOf, ...parts } = picked(parameters, PARTS, prefix);
  const own = spelled(parts, TYPED);
  return picked({ ...parts, theme_of: parts.theme && (themeOf ?? own), concept_of: parts.concept && (conceptOf ?? [own]) }, PARTS);
}

/** The views of a selection call its hashtag `tag` and its query `q`. */
export const selectionOf = ({ tag, q, ...others }) => selectionIn({ ...others, hashtag: tag, query: q });

/** Its parameters for a link, under a prefix. Those that it lacks are null, so that they replace older ones. */
export function parametersOf(selection, prefix = "") {
  const [full, own] = [selectionIn(selection), spelled(selection, TYPED)];
  const isImplied = (name) => name.endsWith("_of") && String(full[name]) === own;
  return Object.fromEntries(PARTS.map((name) => [prefix + name, isImplied(name) ? null : (full[name] ?? null)]));
}

export const scopeOf = (selection) => spelled(parametersOf(selection), PARTS);
const inScope = (scope) => selectionIn(parsed(scope));

function liesWithin(selection, scope) {
  const [own, wanted] = [selection, inScope(scope)].map((each) => spelled(each, PARTS).split("&"));
  return wanted.every((part) => part === EVERYTHING || own.includes(part));
}

/** A change that may widen it. Beyond its scope a concept has more spellings, so it is then looked up anew. */
export function edited(selection, changes) {
  const after = selectionIn({ ...selection, ...changes });
  return after.concept && !liesWithin(after, after.concept_of[0]) ? selectionIn({ ...after, concept_of: null }) : after;
}

/** The posts behind a bar of the selection's concepts, or of those that set it apart from the one `beside` it. */
export function withConcept(selection, concept, beside = null) {
  return { ...selection, concept, concept_of: [selection, beside].filter(Boolean).map(scopeOf) };
}

/** The name after the id is for people, who may open the link when the theme is gone. */
export function withTheme(selection, { id, name }) {
  return { ...selection, theme: name ? `${id} ${name}` : id, theme_of: scopeOf(selection) };
}

export const themeId = (selection) => selection.theme?.split(" ")[0];

export function selectionLink(selection, shown = {}) {
  const { hashtag, query, ...others } = parametersOf(selection);
  return linkTo(hashtag ? "hashtag" : query ? "search" : "posts", { tag: hashtag, q: query, ...others, ...shown });
}

/** A concept's list leaves out copies, as its bar does. This link is for a number that counts them. */
export const everyPostLink = (selection) => selectionLink(selection, { copies: selection.concept && "yes" });

/** The posts that meet one new condition, in the time zone that is in view. */
export const freshLink = (conditions) => selectionLink({ timezone: currentRoute().parameters.timezone, ...conditions });

/** It keeps the period that is in view. */
export function hashtagLink(hashtag) {
  const { since, until } = currentRoute().parameters;
  return freshLink({ hashtag, since, until });
}

// Quotes around several words would make them look like a phrase.
const quoted = (query) => (/^[^\s"“”]+$/.test(query) ? `“${query}”` : query);

function themeInWords(selection) {
  const { theme, theme_of: scope } = selection;
  const name = theme === NO_THEME ? "in no theme" : `theme: ${theme.replace(/^\S+ /, "")}`;
  return liesWithin(selection, scope) ? name : `${name} (of ${inWords(inScope(scope))})`;
}

const WORDS = {
  hashtag: (tag) => `#${tag.replace(/^#/, "")}`,
  query: quoted,
  since: (day) => `from ${day}`,
  until: (day) => `to ${day}`,
  author: (name) => `by ${name}`,
  language: (code) => `in ${code}`,
  where: (condition) => condition.replace(/^([^=<>]+?)!=$/, "has $1").replace(/^([^=<>]+)=$/, "no $1"),
  at: (keys) => periodName(keys),
  theme: (_, selection) => themeInWords(selection),
  concept: (concept) => `concept: ${concept}`,
  timezone: (zone) => `${zone} time`,
};

/** Each condition in words, with the selection that lacks it. */
export function partsOf(selection) {
  return Object.entries(WORDS).flatMap(([name, words]) => [selection[name] ?? []].flat().map((value, at, all) => ({
    name,
    value,
    label: words(value, selection),
    without: edited(selection, { [name]: all.length > 1 ? all.filter((_, other) => other !== at) : null }),
  })));
}

export const isEverything = (selection) => Object.keys(selection).every((name) => name === "timezone");

export function inWords(selection) {
  return isEverything(selection) ? "all posts" : partsOf(selection).map(({ label }) => label).join(", ");
}

export function titleOf(selection) {
  if (selection.hashtag) return WORDS.hashtag(selection.hashtag);
  if (selection.query) return `Posts with ${quoted(selection.query)}`;
  return isEverything(selection) ? "All posts" : "Selected posts";
}
