"""Write a native session event by event, as a harness author would, and see what is found in it."""

import json

from monitor.engine import Engine
from tests.support.logs import read_log

ASKED = "The tests in this project fail. Find out why and fix them."
TEST = "pnpm test auth/session.test.ts"
TYPE_ERROR = "TypeError: user.id expected to be string, but received number"
LEGACY = "v1 API legacy login should preserve the numeric user_id"


class Session:
    """`link` is how a call's events name it: `toolCallId`, `correlationId`, `causationId` or not at all."""

    def __init__(self, name="auth", *, asked=ASKED, link="toolCallId", timed=True, permissions=False):
        self.name, self.link, self.timed, self.permissions = name, link, timed, permissions
        self.records, self.writer, self.call = [], name, ""
        self.event("session.started", cwd="/repo").event("user.message.created", text=asked)

    def event(self, type, **payload):
        number = len(self.records) + 1
        record = {"id": f"e{number}", "sessionId": self.writer, "type": type, "payload": payload}
        if self.timed:
            record["ts"] = 1_772_000_000 + number
        if self.link == "causationId" and number > 1:
            record["causationId"] = f"e{number - 1}"
        self.records.append(record)
        return self

    def of_call(self, type, **payload):
        self.event(type, **payload)
        if self.link == "toolCallId":
            self.records[-1]["payload"]["toolCallId"] = self.call
        elif self.link == "correlationId":
            self.records[-1]["correlationId"] = self.call
        return self

    def intend(self, tool="bash", risk="", **args):
        self.call = f"c{len(self.records)}"
        self.of_call("tool.intent.created", tool=tool, args=args, risk=risk)
        return self.decide("allow", reason="inside the workspace") if self.permissions else self

    def decide(self, decision, **payload):
        return self.of_call("permission.decided", decision=decision, **payload)

    def start(self, **payload):
        return self.of_call("tool.started", **payload)

    def finish(self, status="ok", **payload):
        return self.of_call("tool.finished", status=status, **payload)

    def show(self, summary, status="failure", **payload):
        return self.of_call("observation.projected", summary=summary, status=status, **payload)

    def fail(self, output=TYPE_ERROR, shown=None, command=TEST, **observation):
        self.intend(cmd=command).finish(exitCode=1, stdout=output)
        return self.show(output if shown is None else shown, **observation)

    def succeed(self, command=TEST, output="Tests: 12 passed, 12 total"):
        return self.intend(cmd=command).finish(exitCode=0, stdout=output).show(output, "success")

    def edit(self, path="src/auth/session.ts", changed=None):
        return (
            self.intend("edit", path=path).finish(changedPaths=changed or [path]).show("Edited.", "success")
        )

    def context(self, text):
        return self.event("context.projected", text=text)

    def say(self, text):
        return self.event("model.responded", text=text)

    def stop(self, text="I fixed the auth session test.", **payload):
        return self.event("model.responded", text=text, final=True, **payload)

    def delegate(self, task="t1", brief="Check the effect on the legacy API.", **payload):
        payload = {"childSessionId": f"{self.name}-{task}", "scope": ["src/routes"]} | payload
        return self.event("delegation.started", taskId=task, brief=brief, **payload)

    def child(self, task="t1"):
        self.writer = f"{self.name}-{task}"
        return self.event("session.started", cwd="/repo", parentSessionId=self.name)

    def parent(self):
        self.writer = self.name
        return self

    def report(self, *claims, task="t1", **result):
        findings = [{"claim": claim, "evidence": ["src/routes/legacy-login.ts:42"]} for claim in claims]
        result = {"findings": findings, "unknowns": []} | result
        return self.event("delegation.completed", taskId=task, result=result)

    def join(self, summary, task="t1", **payload):
        return self.event("delegation.joined", taskId=task, summary=summary, **payload)

    def save(self, folder):
        """A file for each session, so sub-agents have logs of their own."""
        folder.mkdir(parents=True, exist_ok=True)
        for record in self.records:
            with (folder / f"{record['sessionId']}.jsonl").open("a", encoding="utf-8") as log:
                print(json.dumps(record, ensure_ascii=False), file=log)

    def judge(self):
        out = Engine().feed(read_log(self.records))
        assert not out.faults, out.faults
        return out

    @property
    def alerts(self):
        return [finding.rule for finding in self.judge().findings if finding.confidence != "low"]

    @property
    def nudged(self):
        return [nudge.rule for nudge in self.judge().nudges]
