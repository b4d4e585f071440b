// A trace-monitor client for Node.js with no dependencies. Copy it into your harness.
// It never throws, and `nudges` waits 0.9 seconds at most. See docs/harness.md.
import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";

export type Nudge = { id: string; rule: string; action: "advise" | "refuse_stop"; text: string };
export type Options = { log?: string; url?: string };

const DEADLINE_MS = 900;
const BACKLOG_BYTES = 24 * 2 ** 20; // The sidecar takes 32 MiB in one post.

export class Session {
  readonly id: string;
  /** The latest thing that went wrong. */
  error: unknown;
  #options: Options;
  #backlog: Buffer[] = [];

  constructor(id: string = randomUUID(), options: Options = {}) {
    this.id = id;
    this.#options = options;
  }

  /** Record an event of docs/events.md. Returns its id, to be the `causationId` of later ones. */
  emit(type: string, payload: object = {}, causationId?: string): string {
    const id = randomUUID();
    try {
      const event = { id, ts: Date.now(), sessionId: this.id, type, causationId, payload };
      const line = Buffer.from(JSON.stringify(event, (_, v) => (typeof v === "bigint" ? `${v}` : v)) + "\n");
      let size = this.#backlog.reduce((sum, past) => sum + past.length, line.length);
      this.#backlog.push(line);
      while (size > BACKLOG_BYTES) size -= this.#backlog.shift()!.length;
      if (this.#options.log) {
        const file = resolve(this.#options.log, "sessions", `${encodeURIComponent(this.id)}.jsonl`);
        mkdirSync(dirname(file), { recursive: true });
        appendFileSync(file, line, { mode: 0o600 });
      }
    } catch (error) {
      this.error = error;
    }
    return id;
  }

  /** Have the events so far judged. The result is recorded as delivered, so show it to the model. */
  async nudges(): Promise<Nudge[]> {
    try {
      const sent = new Set(this.#backlog);
      const reply = JSON.parse(await this.#post(Buffer.concat(this.#backlog)));
      const nudges = (reply.nudges as Nudge[]).filter((nudge) => nudge.text.startsWith("[trace-monitor]"));
      // Until now they were kept for another try. Their ids make a repeat harmless.
      this.#backlog = this.#backlog.filter((line) => !sent.has(line));
      for (const nudge of nudges) this.emit("nudge.delivered", { nudgeId: nudge.id });
      return nudges;
    } catch (error) {
      this.error = error;
      return [];
    }
  }

  async #post(body: Buffer): Promise<string> {
    const { env } = process;
    const states = env.XDG_STATE_HOME || resolve(homedir(), process.platform === "darwin" ? "Library/Application Support" : ".local/state");
    const usual = resolve(env.TRACE_MONITOR_STATE_DIR || `${states}/trace-monitor`, "hooks.sock");
    const socketPath = env.TRACE_MONITOR_SOCKET || (this.#options.url ? undefined : usual);
    const base = socketPath ? "http://localhost" : this.#options.url!.replace(/\/$/, "");
    const { request, Agent } = base.startsWith("https:") ? https : http;
    // An agent of its own, because the global one may go through a proxy. It keeps one connection for both calls.
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const options = { method: "POST", socketPath, agent, signal: AbortSignal.timeout(DEADLINE_MS) };
    let peer = "";
    const post = (path: string, data: Buffer | string, headers = {}) =>
      new Promise<string>((done, fail) => {
        const call = request(base + path, { ...options, headers }, (response) => {
          let text = "";
          peer = `${response.socket.remoteAddress}:${response.socket.remotePort}`;
          response.setEncoding("utf8").on("error", fail);
          response.on("data", (chunk) => (text += chunk).length > 65536 && call.destroy(new Error("the reply is too long")));
          response.on("end", () => (response.statusCode === 200 ? done(text) : fail(new Error(`the sidecar answered ${response.statusCode}`))));
        });
        call.on("error", fail).end(data);
      });
    try {
      let token = env.TRACE_MONITOR_TOKEN ?? "";
      if (!socketPath && base.startsWith("http:")) {
        // Anyone may be listening on a plain port. See "Proving the sidecar" in docs/http-api.md.
        const nonce = randomUUID();
        const [salt, ...proofs] = (await post("/v1/proof", nonce)).split(" ");
        const digest = createHash("sha512").update(`${salt} ${/^(127\.|::1:\d+$)/.test(peer) ? peer : ""} ${nonce} ${token}`).digest("hex");
        if (!token || !proofs.includes(digest.slice(0, 32))) throw new Error(`${base} is not a sidecar with this token`);
        token = digest.slice(32, 64);
      }
      return await post("/v1/events", body, socketPath ? {} : { Authorization: `Bearer ${token}` });
    } finally {
      agent.destroy();
    }
  }
}
