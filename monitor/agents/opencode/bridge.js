export const TraceMonitor = async ({ client, directory }) => {
  let queue = Promise.resolve();
  const forward = (payload) => (queue = queue.then(() => ask({ directory, ...payload })));
  return {
    event: async ({ event }) => {
      if (!["session.created", "session.updated", "message.updated", "message.part.updated"].includes(event.type)) return;
      const { refusal } = await forward({ hook: "event", event });
      if (refusal) await client.session.promptAsync({ path: { id: event.properties.sessionID }, body: { parts: [{ type: "text", text: refusal }] } });
    },
    "tool.execute.after": async (input, output) => {
      const { advice } = await forward({ hook: "tool.execute.after", input, output });
      if (advice) output.output += "\n\n" + advice;
    },
  };
};
