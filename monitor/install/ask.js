// The sidecar's reply, or {} if there is no whole reply of ours in time. Never throws.
async function ask(payload) {
  const requests = [];
  let timer, late;
  const post = async (url, options, body) => {
    const http = await import(url.startsWith("https:") ? "node:https" : "node:http");
    return new Promise((resolve, reject) => {
      if (late) return reject();
      // An agent of its own, because the global one may go through a proxy.
      const request = http.request(url, { method: "POST", agent: new http.Agent(), ...options }, (response) => {
        let text = "";
        response.setEncoding("utf8");
        response.on("data", (chunk) => (text += chunk).length > 65536 && reject());
        response.on("end", () => (response.statusCode === 200 ? resolve(text) : reject()));
        response.on("error", reject);
      });
      requests.push(request);
      request.on("error", reject);
      request.end(body);
    });
  };
  const call = (base, token, more, socketPath) => {
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }), ...more };
    return post(base + route.path, { headers, socketPath }, JSON.stringify(payload));
  };
  // Anyone may be listening on a plain port, so the listener first proves that it has the token.
  const callOnceProven = async (token) => {
    const [{ createHash, randomUUID }, { lookup }] = await Promise.all([import("node:crypto"), import("node:dns/promises")]);
    const url = new URL(route.url);
    for (const { address, family } of await lookup(url.hostname.replace(/[[\]]/g, ""), { all: true })) {
      const [port, nonce] = [url.port || 80, randomUUID()];
      const base = `http://${family === 6 ? `[${address}]` : address}:${port}${url.pathname.replace(/\/$/, "")}`;
      const named = { Host: url.host };
      const [salt, ...proofs] = (await post(`${base}/v1/proof`, { headers: named }, nonce).catch(() => "")).split(" ");
      const loopback = /^(127\.|::1$)/.test(address) ? `${address}:${port}` : "";
      const digest = createHash("sha512").update(`${salt} ${loopback} ${nonce} ${token}`).digest("hex");
      if (!proofs.includes(digest.slice(0, 32))) {
        // An empty call gives nothing away, and has a real sidecar log that the token is wrong.
        if (salt) await post(base + route.path, { headers: named }, "").catch(() => {});
        continue;
      }
      const text = await call(base, digest.slice(32, 64), named);
      return text.startsWith(digest.slice(64)) ? text.slice(64) : "";
    }
    return "";
  };
  const exchange = async () => {
    const socketPath = process.env.TRACE_MONITOR_SOCKET || (route.url ? undefined : route.socket);
    const token = process.env.TRACE_MONITOR_TOKEN?.trim();
    if (socketPath) return call("http://localhost", "", {}, socketPath);
    if (!token) return "";
    return route.url.startsWith("https:") ? call(route.url, token) : callOnceProven(token);
  };
  try {
    const deadline = new Promise((_, reject) => (timer = setTimeout(reject, route.seconds * 1000)));
    const text = await Promise.race([exchange(), deadline]);
    return text.startsWith("{") && text.includes("trace-monitor") ? JSON.parse(text) : {};
  } catch {
    return {};
  } finally {
    late = true;
    clearTimeout(timer);
    for (const request of requests) request.destroy();
  }
}
