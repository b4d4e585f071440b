import json

import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from monitor.agents.base import NotUnderstood
from monitor.agents.otlp import read_export
from monitor.engine import Engine
from monitor.events import Gap, NudgeSeen, Stop, ToolResult, UserMessage
from tests.support.logs import lines_of, only, read_capture
from tests.support.sidecar import TOKEN, wait_for

FAILED_CHECK = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "bash",
    "gen_ai.tool.call.arguments": '{"command": "pytest -q"}',
    "gen_ai.tool.call.result": '{"exit_code": 1, "output": "1 failed in 0.01s"}',
}


def chat(prompt, answer):
    def messages(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.conversation.id": "talk",
        "gen_ai.input.messages": messages("user", prompt),
        "gen_ai.output.messages": messages("assistant", answer),
    }


def trace(exporter, *spans):
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("run"):
        for attributes in spans:
            tracer.start_span("step", attributes=attributes).end()


def exported(*spans):
    """Each span goes in a request of its own."""
    trace(memory := InMemorySpanExporter(), *spans)
    bodies = [encode_spans([span]).SerializeToString() for span in memory.get_finished_spans()]
    return [event for body in bodies for event in read_export(body, "application/x-protobuf")]


def test_protobuf_spans_of_one_trace_share_a_session():
    events = exported(chat("Mend it.", ""), FAILED_CHECK, chat("Mend it.", "Fixed, tests pass."))
    assert {(event.session, event.agent) for event in events} == {("talk", "")}
    assert [result.exit_code for result in only(ToolResult, events)] == [1]


def test_json_requests_are_judged():
    lines = lines_of("otlp/pipe-masks-exit-code.openinference-otlp")
    events = [event for line in lines for event in read_export(line, "application/json; charset=utf-8")]
    assert len(only(UserMessage, events)) == 1
    assert Engine().feed(events).outcomes == ["contradicted"]


def test_our_refusal_is_not_the_person():
    events = exported(chat("Retry: [trace-monitor] Check.", "Not tested."))
    assert [type(event) for event in events[1:]] == [NudgeSeen, Stop]


def test_a_result_cut_by_a_length_limit_keeps_its_exit_code():
    results = only(ToolResult, read_capture("otlp/attribute-length-limit.pydantic-ai-otlp"))
    assert {result.exit_code for result in results} == {1}


def test_withheld_content_is_a_gap():
    events = read_capture("otlp/content-capture-off.openinference-otlp")
    assert only(Gap, events)
    assert not Engine().feed(events).findings


@pytest.mark.parametrize("content_type", ["application/json", "application/x-protobuf"])
def test_a_broken_body_is_refused(content_type):
    with pytest.raises(NotUnderstood):
        read_export(b"\xff\xff\xff", content_type)


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_a_real_exporter_raises_an_alert_live(shared_sidecar, compression, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    session = {"gen_ai.conversation.id": f"exported-{compression.value}"}
    exporter = OTLPSpanExporter(
        f"{shared_sidecar.url}/v1/traces",
        headers={"authorization": f"Bearer {TOKEN}"},
        compression=compression,
    )
    trace(exporter, chat("Mend it.", "") | session, *[FAILED_CHECK] * 3)
    exporter.shutdown()
    [nudge] = shared_sidecar.take(*session.values())
    assert nudge["rule"] == "repeated_failure"
    assert wait_for(lambda: [one for one in shared_sidecar.findings() if one["session"] == nudge["session"]])
