import { askForToken, savedToken } from "./token.js";

export class ApiError extends Error {
  constructor(message, status = 0, near = []) {
    super(message);
    Object.assign(this, { status, near });
  }
}

export function withoutBlanks(values) {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => (value ?? "") !== ""));
}

/** Sends GET parameters in the URL and POST parameters as JSON. Asks for the token until it is right. */
export async function send(method, path, parameters, signal) {
  const given = withoutBlanks(parameters);
  const token = savedToken();
  const headers = withoutBlanks({
    Authorization: token && `Bearer ${token}`,
    "Content-Type": method === "POST" ? "application/json" : null,
  });
  const [url, body] = method === "POST" ? [path, JSON.stringify(given)] : [`${path}?${new URLSearchParams(given)}`];
  const response = await fetch(url, { method, headers, body, signal }).catch(() => {
    throw new ApiError("The server does not answer. Is tkr serve still running?");
  });
  const hasNewToken = response.status === 401 && (savedToken() !== token || (await askForToken()));
  return hasNewToken ? send(method, path, parameters, signal) : response;
}

async function call(method, route, parameters = {}, signal = undefined) {
  const response = await send(method, `api/${route}`, parameters, signal);
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (response.status === 401) throw new ApiError("This server needs its token.", 401);
  throw new ApiError(reply?.error ?? `The server replied ${response.status}.`, response.status, reply?.near);
}

export const get = (...request) => call("GET", ...request);
export const post = (...request) => call("POST", ...request);
