// The sidecar's reply, or {} if there is no whole reply of ours in time. Never throws.
async function ask(payload) {
  let timer, request;
  try {
    const socketPath = process.env.TRACE_MONITOR_SOCKET || (route.url ? undefined : route.socket);
    const url = (socketPath ? "http://localhost" : route.url) + route.path;
    const headers = { "Content-Type": "application/json" };
    if (!socketPath) headers.Authorization = `Bearer ${process.env.TRACE_MONITOR_TOKEN}`;
    const http = await import(url.startsWith("https:") ? "node:https" : "node:http");
    const text = await new Promise((resolve, reject) => {
      timer = setTimeout(reject, route.seconds * 1000);
      // An agent of its own, because the global one may go through a proxy.
      request = http.request(url, { method: "POST", socketPath, headers, agent: new http.Agent() }, (response) => {
        let body = "";
        response.setEncoding("utf8");
        response.on("data", (chunk) => (body += chunk).length > 65536 && reject());
        response.on("end", () => (response.statusCode === 200 ? resolve(body) : reject()));
        response.on("error", reject);
      });
      request.on("error", reject);
      request.end(JSON.stringify(payload));
    });
    return text.startsWith("{") && text.includes("trace-monitor") ? JSON.parse(text) : {};
  } catch {
    request?.destroy();
    return {};
  } finally {
    clearTimeout(timer);
  }
}
