import pytest

from monitor.reading.output import Delta, OutputReader, delta, same_failure


def failure(text):
    return OutputReader().read(text, failed=True)


def crash(exception, script="try.py", source="go()"):
    frame = f'  File "{script}", line 3, in <module>\n    {source}'
    return f"Traceback (most recent call last):\n{frame}\n{exception}"


HEAD = "=== FAILURES ===\n___ test_sum ___\n>   assert total() == 2\nE   assert 3 == 2"
TAIL = "FAILED tests/t.py::test_sum - assert 3 == 2\n1 failed, 4 passed in 0.31s"
BARE = "FAIL cart.test.ts\n  ● totals\n    {}\n\nTests: 1 failed, 11 passed, 12 total"
STACK = "{}\n" + "    at step (cart.ts:9:1)\n" * 30
ROUNDING, CURRENCY = "ledger export wants whole cents", "every invoice line needs a currency code"
GO_A, GO_B, GO_END = "--- FAIL: TestA (0.1s)\n", "--- FAIL: TestB (0.2s)\n", "FAIL\tshop\t0.3s"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (HEAD, TAIL),
        (BARE.format(ROUNDING), BARE.format(f"Error: {ROUNDING}")),
        (f"{HEAD}\n{TAIL}", "FAILED t.py::test_sum - asser...\n1 failed in 0.02s"),
        (TAIL, f"\x1b[31m{TAIL}\x1b[0m"),
        (GO_A, GO_A + GO_B + GO_END),
        (crash("KeyError: 'sku'"), crash("KeyError: 'sku'", script="/tmp/again.py", source="run()")),
        (crash("KeyError: 'sku'"), "KeyError: 'sku'"),
        (crash("ValueError: the cart is empty"), "Error: the cart is empty"),
        (
            crash("OSError: /tmp/pytest-of-u/pytest-1/a0/db"),
            crash("OSError: /tmp/pytest-of-u/pytest-2/a0/db"),
        ),
        (crash("TypeError: <Cart at 0x7f01aa10>"), crash("TypeError: <Cart at 0x7f99bb20>")),
        ("worker pid 41 gave up after 1.2s", "worker pid 977 gave up after 950ms"),
        ("✗ rounds up\n✗ rounds down", "debug: 3\n✗ rounds up"),
    ],
)
def test_one_failure_seen_twice(one, other):
    assert same_failure(failure(one), failure(other))
    assert same_failure(failure(other), failure(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TAIL, TAIL.replace("3 ==", "4 ==")),
        (BARE.format(ROUNDING), BARE.format(CURRENCY)),
        (BARE.format("TypeError: cannot add a string to a number"), BARE.format(CURRENCY)),
        (STACK.format(ROUNDING), STACK.format(CURRENCY)),
        (TAIL, TAIL.replace("test_sum", "test_tax")),
        ("FAILED t.py::test_a - KeyEr...", "FAILED t.py::test_a - TypeE..."),
        (GO_A + GO_B + GO_END, GO_A + GO_END),
        (crash("AssertionError", source="assert a"), crash("AssertionError", source="assert b")),
        (
            crash("SyntaxError: invalid syntax", source="if x"),
            crash("SyntaxError: invalid syntax", source="f("),
        ),
        (crash("KeyError: 'sku'"), crash("ValueError: 'sku'")),
        (crash("ValueError: byte 0xfe"), crash("ValueError: byte 0xff")),
        ("a.ts(1,1): error TS2304: No name 'x'.", "a.ts(1,1): error TS2304: No name 'y'."),
        ("no route to cart\nsee the manual", "no route to stock\nsee the manual"),
        ('  ● sums\n    -   "n": 2,\n    +   "n": 3,', '  ● sums\n    -   "n": 2,\n    +   "n": 4,'),
    ],
)
def test_different_failures(one, other):
    assert not same_failure(failure(one), failure(other))
    assert failure(one).signature != failure(other).signature


@pytest.mark.parametrize(
    "text",
    ["", "Exit code 1", "FAIL", "1 failed in 0.1s", "Some tests failed!", GO_END, "make: *** [test] Error 1"],
)
def test_a_line_that_any_failure_could_print_proves_nothing(text):
    assert not same_failure(failure(text), failure(text))


@pytest.mark.parametrize("text", ["", " \n", "Exit code 1", "FAIL"])
def test_a_silent_failure_has_no_signature(text):
    assert failure(text).signature == ""


def test_unknown_output_has_a_signature_only_when_the_status_failed():
    assert failure("no route to cart").signature
    assert not OutputReader().read("no route to cart").signature


def test_delta_by_names():
    later = failure(GO_B + "--- FAIL: TestC (0.1s)")
    assert delta(failure(GO_A + GO_B), later) == Delta(fixed=("TestA",), new=("TestC",), still=("TestB",))


def test_delta_by_errors_when_the_same_test_fails():
    earlier = failure("E   OSError: slow after 1.5s\nE   assert 3 == 2\nFAILED t.py::test_a")
    later = failure("E   OSError: slow after 2.5s\nE   assert 4 == 2\nFAILED t.py::test_a")
    assert delta(earlier, later) == Delta(
        fixed=("E assert 3 == 2",), new=("E assert 4 == 2",), still=("E OSError: slow after 2.5s",)
    )
