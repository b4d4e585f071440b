import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.install import json_text

texts = st.text('ab/*"\\,:]}é\n', max_size=5)
values = st.recursive(
    st.none() | st.integers() | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(texts, values, min_size=1),
    st.sampled_from([None, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_an_addition_is_laid_out_like_the_rest_and_comes_out_without_trace(document, indent, newline):
    def dump(value):
        return json.dumps(value, indent=indent).replace("\n", newline)

    added = json_text.append(dump(document), ["hooks", "Stop"], {"x": 1})
    assert added == dump({**document, "hooks": {"Stop": [{"x": 1}]}})
    assert json_text.remove(added, ["hooks"]) == dump(document)


@pytest.mark.parametrize(
    "text",
    [
        '// before\n{\n  "a": 1 // beside, with a ] and a "\n}\n// after',
        '{\n  "a": "http://b" /* c, */\n  // last\n}',
        "{\n  // only a comment\n}",
        '{"a":1 /* b */ }',
    ],
)
def test_comments_stay_where_they_were(text):
    added = json_text.append(text, ["list"], 2)
    assert json_text.load(added) == {**json_text.load(text), "list": [2]}
    assert json_text.remove(added, ["list"]) == text


@pytest.mark.parametrize("index", range(3))
def test_removing_a_member_never_comments_out_another(index):
    text = "[ // a\n 0 // b\n , 1, // c\n 2]"
    assert json_text.load(json_text.remove(text, [index])) == [n for n in range(3) if n != index]


def test_of_two_members_with_one_key_the_last_is_edited():
    assert json.loads(json_text.append('{"a": [1], "a": [2]}', ["a"], 3)) == {"a": [2, 3]}
