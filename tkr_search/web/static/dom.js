// Text enters the page only through textContent. The server's policy makes innerHTML throw.

function nodeOf(child) {
  if (child instanceof Node) return child;
  const text = new Text();
  text.textContent = child;
  return text;
}

const isAbsent = (value) => value === false || value === null || value === undefined;

/** Children may be text, nodes or lists of them. False and null are left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => !isAbsent(child)).map(nodeOf));
  return parent;
}

/** el("a.chip", { href, onclick }, "text") */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (!isAbsent(value)) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function card(title, ...children) {
  return el("section.card", { "aria-label": title }, el("h2", {}, title), children);
}

export function field(label, control) {
  return el("label.field", {}, el("span", {}, label), control);
}

/** `submit` gets the last value of each named control, and all of them as FormData. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    const data = new FormData(event.target);
    submit(Object.fromEntries(data), data);
  };
  return el(selector, { onsubmit }, children);
}

/** On a phone, what a tap brings up may lie far from it. */
export function bringIntoView(node) {
  const { top } = node.getBoundingClientRect();
  if (top > innerHeight - 100 || top < 0) node.scrollIntoView();
}

/** Text with a button that copies it. Without a clipboard, as over plain HTTP, the button selects it. */
export function copyable(tag, text) {
  const node = el(tag, {}, text);
  async function onclick({ target }) {
    getSelection().selectAllChildren(node);
    await navigator.clipboard?.writeText(text).then(() => fill(target, "Copied"), () => {});
  }
  return el("div.copyable", {}, node, el("button.plain", { type: "button", onclick }, "Copy"));
}
