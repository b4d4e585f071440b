export default function (pi) {
  const forward = async ({ context, toolResults, ...event }, ctx) => {
    if (event.type === "turn_end" && event.message.stopReason !== "stop") return;
    const session = ctx.sessionManager;
    const { advice, refusal, notice } = await ask({
      event,
      cwd: ctx.cwd,
      sessionId: session.getSessionId(),
      sessionFile: session.getSessionFile(),
    });
    const say = (content, deliverAs) =>
      pi.sendMessage({ customType: "trace-monitor", content, display: true }, { deliverAs });
    if (advice) say(advice, "steer");
    if (refusal) say(refusal, "followUp");
    if (notice) ctx.ui.notify(notice);
  };
  for (const name of ["message_end", "tool_result", "turn_end"]) {
    pi.on(name, (event, ctx) => forward(event, ctx).catch(() => {}));
  }
}
