// Calls to the server.

export async function call(path, body, headers = {}, method = "POST") {
  const options = body && {
    method,
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached. Is `synergy serve` running?");
  });
  const data = await response.json().catch(() => ({}));
  if (response.ok) return data;
  if (response.status === 401 && path !== "sign-in") dispatchEvent(new Event("signed-out"));
  const error = new Error(data.error ?? `The server answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const runPath = (id) => `runs/${encodeURIComponent(id)}`;

/**
 * Calls `update` for all that happens after `position`, and `trouble` with an error or with null
 * once that is over. A hidden tab lets go, since a browser has few connections to one server.
 */
export function follow(id, position, signal, update, trouble) {
  let source, timer;

  function close() {
    source?.close();
    clearTimeout(timer);
  }

  function open() {
    close();
    if (signal.aborted || document.hidden) return;
    source = new EventSource(`/api/${runPath(id)}/stream?after=${position}`);
    source.onmessage = (event) => {
      const data = JSON.parse(event.data);
      position = data.position;
      trouble(null);
      update(data);
    };
    // An event stream does not say why it failed, but a plain request does.
    source.onerror = async () => {
      close();
      const error = await call(`${runPath(id)}/timeline?after=${position}`).then(() => null, (e) => e);
      if (signal.aborted) return;
      trouble(error);
      if (error?.status !== 404) timer = setTimeout(open, 1000);
    };
  }

  document.addEventListener("visibilitychange", open, { signal });
  signal.addEventListener("abort", close);
  open();
}
