// A post within its conversation, and questions about it.

import { get } from "./api.js";
import { answersTo, progress, questionBox } from "./ask-view.js";
import { card, el, form } from "./dom.js";
import { counted } from "./format.js";
import { Panel, empty, loaded } from "./panel.js";
import { remembered } from "./place.js";
import { postItem, postList } from "./posts.js";
import { changed, go } from "./routes.js";

const [PARENTS_SHOWN, FOLLOWING_SHOWN, MORE_SHOWN, DEEPEST_INDENT] = [8, 20, 100, 5];

/** The first post, the nearest posts above the chosen one, and those that follow it. */
function shownAtFirst(posts, position) {
  const parents = [];
  for (let at = position, { depth } = posts[position]; at >= 0 && parents.length < PARENTS_SHOWN; at--) {
    if (posts[at].depth >= depth) continue;
    parents.push(at);
    depth = posts[at].depth;
  }
  const isShort = posts.length <= FOLLOWING_SHOWN;
  return (at) => isShort || !at || parents.includes(at) || (at >= position && at <= position + FOLLOWING_SHOWN);
}

/** A button in place of the posts from `start` up to `end`. */
function folded(start, end, item) {
  function onclick() {
    const last = Math.min(end, start + MORE_SHOWN);
    const items = Array.from({ length: last - start }, (_, at) => item(start + at));
    node.replaceWith(...items, ...(last < end ? [folded(last, end, item)] : []));
    items[0].focus({ preventScroll: true });
  }
  const node = el("li", {}, el("button.plain", { type: "button", onclick }, counted(end - start, "more post")));
  return node;
}

function conversation({ posts, position }, asking) {
  function item(at) {
    const node = postItem({ ...posts[at], isOpen: at === position });
    node.style.setProperty("--depth", Math.min(posts[at].depth, DEEPEST_INDENT));
    node.ariaCurrent = at === position ? "true" : null;
    if (at === position) node.append(asking);
    return node;
  }
  const [isShown, items] = [shownAtFirst(posts, position), []];
  for (let at = 0; at < posts.length; ) {
    const start = at;
    while (at < posts.length && !isShown(at)) at++;
    items.push(at > start ? folded(start, at, item) : item(at++));
  }
  return card(counted(posts.length, "post"),
    posts[0].reply_to && el("p.hint", {}, "The first of these replies to a post that is not above it here."),
    el("ul.posts.thread", {}, items));
}

/** Row numbers recur between files, so a link also has the opening of its post's `text`. */
async function fetchThread({ id, text }, signal) {
  try {
    return await get("thread", { id }, signal);
  } catch (error) {
    if (error.status === 404) return { choices: [] };
    if (!error.choices) throw error;
    const meant = error.choices.filter((post) => text && post.text.startsWith(text));
    return meant.length === 1 ? get("thread", { id: meant[0].key }, signal) : { choices: error.choices };
  }
}

export function threadView(parameters, left) {
  const [results, box] = [new Panel(left), questionBox()];
  results.node.setAttribute("aria-live", "polite");
  const asking = el("div.asking", {},
    form("form.question", ({ q }) => go(changed({ q })), box, el("button.primary", {}, "Ask")), results.node);
  let [opened, question] = [null, parameters.q];

  function update({ q = "" }) {
    box.value = question = q;
    if (!(q && opened)) return results.show();
    results.load((signal) => answersTo({ q, post: opened.text, post_id: opened.key }, signal), progress(left));
  }
  const thread = loaded(left, async (signal) => {
    const found = parameters.id ? await fetchThread(parameters, signal) : { choices: [] };
    if (found.choices?.length) return card("Several posts have that id", postList(found.choices));
    if (found.choices) return empty("No post has that id", "It may have been removed.");
    opened = found.posts[found.position];
    update({ q: question });
    if (remembered().scroll === undefined) requestAnimationFrame(() => asking.parentNode?.scrollIntoView({ block: "nearest" }));
    return conversation(found, asking);
  });
  return { title: "Thread", content: el("div.narrow.stack", {}, el("h1", {}, "Thread"), thread), update };
}
