"""OTLP export requests, in either encoding, as plain spans."""

from typing import Any

from msgspec import Raw, Struct, field

from monitor.agents.base import NotUnderstood
from monitor.agents.records import Lenient, recogniser

_ERROR = (2, "STATUS_CODE_ERROR")


class Span(Struct, kw_only=True):
    trace: str
    id: str
    ended: float
    failed: bool
    attributes: dict[str, Any]
    """With those of its resource."""


class _Attribute(Struct):
    key: str
    value: "_Value | None" = None


class _Values(Struct):
    values: "list[_Value]" = []


class _Attributes(Struct):
    values: list[_Attribute] = []


class _Value(Struct, rename="camel"):
    string_value: str | None = None
    int_value: int | str | None = None
    bool_value: bool | None = None
    array_value: _Values | None = None
    kvlist_value: _Attributes | None = None

    def plain(self) -> Any:
        if self.array_value:
            return [value.plain() for value in self.array_value.values]
        if self.kvlist_value:
            return _plain(self.kvlist_value.values)
        if self.int_value is not None:
            return int(self.int_value)
        return self.bool_value if self.string_value is None else self.string_value


class _Status(Struct):
    code: int | str = 0


class _Span(Struct, rename="camel"):
    trace_id: str = ""
    span_id: str = ""
    end_time_unix_nano: int | str = 0
    attributes: list[_Attribute] = []
    status: _Status = field(default_factory=_Status)


class _Scope(Struct):
    spans: list[_Span] = []


class _Resource(Struct):
    attributes: list[_Attribute] = []


class _Batch(Struct, rename="camel"):
    resource: _Resource = field(default_factory=_Resource)
    scope_spans: list[_Scope] = []


class _Request(Struct, rename="camel"):
    resource_spans: list[_Batch] = []


class _Label(Struct, rename="camel"):
    resource_spans: Raw


_decode = Lenient(_Request)
recognises = recogniser(_Label, lambda _: True)


def _plain(attributes: list[_Attribute]) -> dict[str, Any]:
    return {attribute.key: attribute.value.plain() for attribute in attributes if attribute.value}


def spans_from_json(body: bytes) -> list[Span]:
    batches = _decode(body).resource_spans
    try:
        return [
            Span(
                trace=span.trace_id.lower(),
                id=span.span_id.lower(),
                ended=int(span.end_time_unix_nano) / 1e9,
                failed=span.status.code in _ERROR,
                attributes=_plain(batch.resource.attributes + span.attributes),
            )
            for batch in batches
            for scope in batch.scope_spans
            for span in scope.spans
        ]
    except (ValueError, OverflowError, RecursionError):
        raise NotUnderstood("a span has a malformed integer or value") from None


def spans_from_protobuf(body: bytes) -> list[Span]:
    # Imported here, since few users need them and they are slow to load.
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        batches = TracesData.FromString(body).resource_spans  # On the wire, the same as an export request.
    except DecodeError:
        raise NotUnderstood("not an OTLP trace export in protobuf") from None
    return [
        Span(
            trace=span.trace_id.hex(),
            id=span.span_id.hex(),
            ended=span.end_time_unix_nano / 1e9,
            failed=span.status.code in _ERROR,
            attributes={
                pair.key: _unpack(pair.value) for pair in (*batch.resource.attributes, *span.attributes)
            },
        )
        for batch in batches
        for scope in batch.scope_spans
        for span in scope.spans
    ]


def _unpack(value: Any) -> Any:
    match value.WhichOneof("value"):
        case "array_value":
            return [_unpack(item) for item in value.array_value.values]
        case "kvlist_value":
            return {pair.key: _unpack(pair.value) for pair in value.kvlist_value.values}
        case "string_value" | "int_value" | "bool_value" as kind:
            return getattr(value, kind)
    return None
