import { askForToken, savedToken } from "./token.js";

export class ApiError extends Error {
  constructor(message, status = 0, near = undefined, choices = undefined) {
    super(message);
    Object.assign(this, { status, near, choices });
  }
}

const isBlank = (value) => (value ?? "") === "" || value.length === 0;

function withoutBlanks(values) {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isBlank(value)));
}

/** A list gives its name once for each value. */
export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return String(new URLSearchParams(pairs.filter(([, value]) => !isBlank(value))));
}

/** Sends GET parameters in the URL and POST parameters as JSON. Asks for the token until it is right. */
async function send(method, path, parameters, signal) {
  const token = savedToken();
  const headers = withoutBlanks({
    Authorization: token && `Bearer ${token}`,
    "Content-Type": method === "POST" ? "application/json" : null,
  });
  const [url, body] =
    method === "POST" ? [path, JSON.stringify(withoutBlanks(parameters))] : [`${path}?${queryString(parameters)}`];
  const response = await fetch(url, { method, headers, body, signal }).catch(() => {
    throw new ApiError("The server does not answer. Is it still running?");
  });
  const hasNewToken = response.status === 401 && (savedToken() !== token || (await askForToken()));
  return hasNewToken ? send(method, path, parameters, signal) : response;
}

/** Without the advice that is meant for a shell or a program. */
export function forPeople(message) {
  const clauses = message.split(/(?<=[.;?]) /).filter((clause) => !/`|(?:^| )--\w|\bshell\b/.test(clause));
  return clauses.join(" ").replace(/;$/, ".") || "That cannot be looked up; check what you typed.";
}

async function successful(response) {
  if (response.ok) return response;
  if (response.status === 401) throw new ApiError("This server needs its token.", 401);
  const { error = `The server replied ${response.status}.`, near, choices } = await response.json().catch(() => ({}));
  throw new ApiError(forPeople(error), response.status, near, choices);
}

async function call(method, route, parameters = {}, signal = undefined) {
  return (await successful(await send(method, `api/${route}`, parameters, signal))).json();
}

export const get = (...request) => call("GET", ...request);
export const post = (...request) => call("POST", ...request);

/** It tells the store's state even when the reader has failed. */
export const health = async (signal) => (await send("GET", "api/health", {}, signal)).json().catch(() => ({}));

/** A plain link would not carry the token. */
export async function download(route, parameters, name) {
  const response = await successful(await send("GET", `api/${route}`, parameters));
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
