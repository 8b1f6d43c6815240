// The OpenAPI description as a page, with a form to try each route.

import { send } from "./api.js";
import { el, field, fill, form } from "./dom.js";

const LONGEST_FILE_SHOWN = 20_000;
const specification = await (await fetch("openapi.json")).json();
const resolved = (schema) => (schema.$ref ? specification.components.schemas[schema.$ref.split("/").at(-1)] : schema);
const jsonSchema = (message) => resolved(message.content["application/json"]?.schema ?? { type: "CSV" });

/** Descriptions put code between backticks. */
function prose(text = "") {
  return text.split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));
}

function outline(reference, indent = "") {
  const schema = resolved(reference);
  if (schema.anyOf) return schema.anyOf.map((each) => outline(each, indent)).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return `[${outline(schema.items, indent)}]`;
  if (!schema.properties) return schema.type;
  const inner = `${indent}  `;
  const lines = Object.entries(schema.properties).map(([name, each]) => `${inner}${name}: ${outline(each, inner)}`);
  return `{\n${lines.join("\n")}\n${indent}}`;
}

function inputsOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const { properties, required } = jsonSchema(requestBody);
  return Object.entries(properties).map(([name, schema]) =>
    ({ name, schema, description: schema.description, required: required.includes(name) }));
}

function control({ name, schema, description, required }) {
  const range = schema.maximum === undefined ? "" : `, ${schema.minimum} to ${schema.maximum}`;
  const kind = `${outline(schema).replace(" | null", "")}${range}${required ? ", required" : ""}`;
  const label = [el("code", {}, name), ` ${kind}. `, prose(description)];
  return field(label, el("input", { name, required, placeholder: schema.default }));
}

async function attempt(method, path, values) {
  const rest = { ...values };
  const url = path.slice(1).replace(/{(\w+)}/g, (_, name) => {
    delete rest[name];
    return encodeURIComponent(values[name]);
  });
  const response = await send(method, url, rest);
  const [text, isJson] = [await response.text(), response.headers.get("content-type")?.includes("json")];
  return `${response.status}\n${isJson ? JSON.stringify(JSON.parse(text), null, 2) : text.slice(0, LONGEST_FILE_SHOWN)}`;
}

function route(method, path, operation) {
  const output = el("pre", { role: "status", tabindex: 0, hidden: true });
  const submit = async (values) => {
    fill(output, "Waiting…").hidden = false;
    fill(output, await attempt(method, path, values).catch((error) => error.message));
    output.scrollIntoView({ block: "nearest" });
  };
  const reply = jsonSchema(operation.responses[200]);
  return el("details.card.route", {},
    el("summary", {}, el("h2", {}, el("code", {}, `${method} ${path}`)), el("span.muted", {}, prose(operation.description))),
    el("div.columns", {},
      form("form.stack", submit, inputsOf(operation).map(control), el("button.primary", {}, "Send")),
      el("div", {}, el("h3", {}, "Reply"), el("p.hint", {}, prose(reply.description)), el("pre", {}, outline(reply)))),
    output);
}

for (const [path, methods] of Object.entries(specification.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    document.querySelector("main").append(route(method.toUpperCase(), path, operation));
  }
}
