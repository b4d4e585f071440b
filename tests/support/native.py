"""Writes native events, as a harness would."""

import json
import time
from itertools import count

FAILURE = "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4\n1 failed in 0.02s"


class Harness:
    """Each method returns the lines of what happened."""

    def __init__(self, session="cart", start=None, first=1):
        self.session = session
        self.start = start
        """When its events happen; without it, now."""
        self._numbers = count(first)

    def event(self, type, **payload):
        number = next(self._numbers)
        ts = time.time() if self.start is None else self.start + number / 1000
        record = {"id": f"e{number}", "ts": ts, "sessionId": self.session, "type": type, "payload": payload}
        return json.dumps(record).encode() + b"\n"

    def ask(self, text="Fix the cart total."):
        return self.event("user.message.created", text=text)

    def run(self, command="pytest", code=1, output=FAILURE, shown=None, told=None, **finished):
        call = {"toolCallId": f"c{next(self._numbers)}"}
        told = told or ("failure" if code else "success")
        return (
            self.event("tool.intent.created", **call, tool="shell", args={"command": command})
            + self.event("tool.finished", **call, status="ok", exitCode=code, stdout=output, **finished)
            + self.event("observation.projected", **call, status=told, summary=shown or output)
        )

    def passing_run(self):
        return self.run(code=0, output="1 passed in 0.02s")

    def edit(self, path="cart.py"):
        call = {"toolCallId": f"c{next(self._numbers)}"}
        intent = self.event("tool.intent.created", **call, tool="edit", args={"path": path})
        return intent + self.event("tool.finished", **call, status="ok", changedPaths=[path])

    def stop(self, text="Done. All tests pass."):
        return self.event("model.responded", text=text, final=True)

    def false_claim(self):
        """A whole turn that ends in `verification_contradicted_final`."""
        return self.ask() + self.edit() + self.run() + self.stop()


def append(path, content):
    with path.open("ab") as file:
        file.write(content)
