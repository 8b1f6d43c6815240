// A question to a selection or to one post, and its answers.

import { answerCards } from "./answers.js";
import { forPeople, get, health, post } from "./api.js";
import { el, field, fill, form } from "./dom.js";
import { selectionBar } from "./filters.js";
import { counted } from "./format.js";
import { Panel, empty, loading, selectionNotes, unknownHashtag } from "./panel.js";
import { go, linkTo } from "./routes.js";
import { everyPostLink, inWords, isEverything, parametersOf, selectionIn } from "./selection.js";

const CAUSES = {
  no_posts: ["No post is in that selection or period", "Try fewer conditions."],
  not_on_subject: ["No post is on that subject", "Check how its names are spelled, or try fewer conditions."],
  not_said: ["The posts do not say", "Try the words that people would have used, or fewer conditions."],
  unclear_date: ["The question’s date is unclear", "Write it as 4 March 2025."],
};
const ANSWERS = 5;
const LONGEST_QUESTION = 2000;
const OF_THE_CHAT_MODEL = /(?=This is the built-in readers)/;

export const questionBox = () => el("input", {
  name: "q", required: true, maxlength: LONGEST_QUESTION, autocomplete: "off",
  "aria-label": "Question", placeholder: "Who, what, how many, why…",
});

function askForm(first, onSwitch) {
  let [selection, asked] = [null, null];
  const [question, scope] = [questionBox(), el("span")];
  const bar = selectionBar((chosen) => linkTo("ask", { q: asked, ...parametersOf(chosen) }));
  const pasted = el("fieldset", {},
    field("Post", el("textarea", { name: "post", rows: 3, required: true, placeholder: "Paste a post" }, first.post)));
  const choice = (value, label) => el("label", {}, el("input", { type: "radio", name: "about", value, onchange }), label);
  // Once its text is changed, it is no longer the stored post. A text area rewrites line ends.
  const isStored = (text) => text.replaceAll("\r", "") === first.post?.replaceAll("\r", "");
  const submit = ({ about, q, post: text }) =>
    go(linkTo("ask", about === "post" ? { q, post: text, post_id: isStored(text) ? first.post_id : null } : { q, ...parametersOf(selection) }));
  const fields = form("form.stack", submit,
    el("div.switch", { role: "radiogroup", "aria-label": "What to ask" }, choice("corpus", scope), choice("post", "One post")),
    pasted, el("div.question", {}, question, el("button.primary", {}, "Ask")));

  function showChosenFields() {
    const isAboutPost = fields.elements.about.value === "post";
    bar.node.hidden = isAboutPost;
    pasted.hidden = pasted.disabled = !isAboutPost;
    return isAboutPost;
  }
  function onchange() {
    onSwitch(showChosenFields() === Boolean(first.post));
  }
  function setTo({ q = "", ...others }) {
    if (q !== asked) question.value = q; // one that is typed but not yet asked outlasts a change of the selection
    [selection, asked] = [selectionIn(first.post ? { timezone: others.timezone } : others), q];
    fields.elements.about.value = first.post ? "post" : "corpus";
    fill(scope, isEverything(selection) ? "All posts" : "Selected posts");
    bar.update(selection);
    showChosenFields();
  }
  return { node: el("div.card.stack", {}, fields, bar.node), setTo };
}

export function progress(left) {
  const node = el("div", {}, loading("Reading…"));
  const waiting = "The reader is still loading, and the first time it downloads its models. Your question is next…";
  // The question's own request reports any failure.
  health(left).then(({ model }) => model === "loading" && fill(node, loading(waiting)), () => {});
  return node;
}

const sizeLink = (selection, { posts }) => el("a", { href: everyPostLink(selection) }, counted(posts, "post"));

export async function answersTo({ q: question, post: tweet, post_id: postId, ...others }, signal) {
  const selection = tweet ? {} : selectionIn(others);
  const [{ answers, cause, note = "", near }, size] = await Promise.all([
    post("ask", { question, tweet, post_id: tweet && postId, ...selection, limit: ANSWERS }, signal),
    !isEverything(selection) && get("size", selection, signal),
  ]);
  const [onPosts, onChat] = ` ${note}`.split(OF_THE_CHAT_MODEL).map((part) => part.trim());
  const unread = !near && onPosts && forPeople(onPosts);
  const [why, advice] = CAUSES[cause] ?? CAUSES.not_said;
  return el("div.stack", {},
    el("div", {},
      el("p.hint.asked", {}, `“${question}” put to ${tweet ? "the post" : inWords(selection)}`, size && [" (", sizeLink(selection, size), ")"]),
      size && !size.near && selectionNotes(selection, size),
      onChat && el("p.hint.problem", {}, onChat)),
    near && unknownHashtag(note, near),
    answers.length ? answerCards(answers, unread, cause) : empty(unread ? "The posts cannot be read" : why, unread || (tweet ? null : advice)));
}

async function invitation(selection, signal) {
  const size = !isEverything(selection) && (await get("size", selection, signal));
  if (size.near) return unknownHashtag(size.note, size.near);
  return [
    size && [el("p.hint.asked", {}, "A question is put to these ", sizeLink(selection, size), "."), selectionNotes(selection, size)],
    empty("Answers come from the posts", "Ask for a fact, a count or people’s views. Each comes with its sources, so you can check it."),
  ];
}

export function askView(parameters, left) {
  const results = new Panel(left);
  // The result belongs to one of the form's two tabs.
  const fields = askForm(parameters, (isOwnTab) => (results.node.hidden = !isOwnTab));
  results.node.setAttribute("aria-live", "polite");
  function update(asked) {
    fields.setTo(asked);
    results.node.hidden = false;
    if (asked.q) results.load((signal) => answersTo(asked, signal), progress(left));
    else results.load((signal) => invitation(asked.post ? {} : selectionIn(asked), signal));
  }
  update(parameters);
  return { title: "Ask", content: el("div.narrow.stack", {}, el("h1", {}, "Ask"), fields.node, results.node), update };
}
