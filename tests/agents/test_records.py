import pytest
from msgspec import Struct

from monitor.agents.base import NotUnderstood
from monitor.agents.records import Lenient, storable


class Row(Struct):
    type: str
    text: str = ""
    code: int | None = None
    tags: tuple[str, ...] = ()


decode = Lenient(Row)


@pytest.mark.parametrize(
    ("record", "row"),
    [
        (rb'{"type":"a","text":"cut \ud83d"}', Row("a", "cut ?")),
        (b'{"type":"a","text":"\xff"}', Row("a", "\ufffd")),
        (b'{"type":"a","text":{},"code":2}', Row("a", code=2)),
        (b'{"type":"a","code":"2","tags":["x",null,"y"]}', Row("a", code=2, tags=("x", "y"))),
        (b'{"type":"a","code":NaN}', Row("a")),
    ],
)
def test_an_odd_field_costs_only_itself(record, row):
    assert decode(record) == row


@pytest.mark.parametrize(
    "record", [b'{"type":"secret', b'["secret"]', b'{"type":["secret"]}', b"[" * 100_000]
)
def test_a_broken_or_foreign_record_is_refused_without_quoting_it(record):
    with pytest.raises(NotUnderstood) as refusal:
        decode(record)
    assert "secret" not in str(refusal.value)


def test_stored_text_is_bounded_and_redacted():
    token = "ghp_" + "a1B2" * 9
    kept = storable(f"start {token} {'x ' * 1000}end", limit=100)
    assert kept.startswith("start") and kept.endswith("end") and len(kept) < 110 and token not in kept
