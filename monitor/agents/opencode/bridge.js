import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const FORWARDED = ["session.created", "session.updated", "message.updated", "message.part.updated"];

// opencode has no stop hook, and does not wait for `event`: `opencode run` ends a few milliseconds after the
// last step. Holding the thread is the only way to get a refusal in first.
function askAtOnce(payload) {
  const options = { input: JSON.stringify(payload), encoding: "utf8", env: process.env };
  return JSON.parse(spawnSync("/bin/sh", ["-c", route.command], options).stdout || "{}");
}

export const TraceMonitor = async ({ client, directory }) => {
  const askedAs = new Map();
  let queue = Promise.resolve({});
  let waiting = 0;
  let keepingUp = true;

  const inTurn = (payload) => {
    if (waiting > 1000) return {};
    waiting++;
    return (queue = queue.then(() => ask(payload)).finally(() => waiting--));
  };
  const inTime = (reply) => Promise.race([reply, sleep(route.seconds * 1000)]);
  const show = (message) => message && client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});

  const forward = async (event) => {
    const { info, part, sessionID } = event.properties;
    if (!FORWARDED.includes(event.type) || (part?.state?.status === "running" && part.state.metadata?.output)) return;
    // A message that names no agent would switch the session to the default one, which may do more.
    if (info?.role === "user") askedAs.set(sessionID, { agent: info.agent, model: info.model, variant: info.model?.variant });
    const ending = part?.type === "text" ? part.time?.end : part?.type === "step-finish" && part.reason === "stop";
    const payload = { hook: "event", directory, event };
    const { refusal, notice } = ending && keepingUp ? askAtOnce(payload) : await inTurn(structuredClone(payload));
    if (refusal) {
      const body = { ...askedAs.get(sessionID), parts: [{ type: "text", text: refusal }] };
      await client.session.promptAsync({ path: { id: sessionID }, body });
    }
    show(notice);
  };

  return {
    event: ({ event }) => forward(event).catch(() => {}),
    "experimental.text.complete": async () => {
      keepingUp = Boolean(await inTime(queue));
    },
    "tool.execute.after": async (input, output) => {
      const { advice, notice } = (await inTime(inTurn({ hook: "tool.execute.after", directory, input, output }))) ?? {};
      if (advice) output.output += `\n\n${advice}`;
      show(notice);
    },
  };
};
