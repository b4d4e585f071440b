import pytest

from monitor.agents.tools import command_line, tool_call, tool_kind
from monitor.events import FileChange

AT = {"session": "s", "agent": "", "ref": "", "time": None, "view": "log"}


@pytest.mark.parametrize(
    ("tool", "arguments", "kind"),
    [
        ("run_tests", {"cmd": "pytest"}, "shell"),
        ("anything", {"command": ["make"]}, "shell"),
        ("run_query", {"sql": "select 1"}, "other"),
        ("writeFile", {"path": "a.py", "content": ""}, "edit"),
        ("fs.search_replace", {"path": "a.py"}, "edit"),
        ("apply_patch", {"input": "*** Begin Patch\n*** Delete File: a.py\n*** End Patch"}, "edit"),
        ("create_issue", {"title": "x"}, "other"),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, "read"),
        ("read_file", {"path": "a.py"}, "read"),
        ("list_dir", {"path": "."}, "search"),
        ("TodoWrite", {}, "note"),
        ("write_stdin", {}, "wait"),
        ("task", {}, "delegate"),
    ],
)
def test_kind_comes_from_name_and_arguments(tool, arguments, kind):
    assert tool_kind(tool, arguments) == kind


@pytest.mark.parametrize(
    ("tool", "arguments", "change"),
    [
        ("edit", {"old_str": "a", "new_str": ""}, FileChange("f", "modify", "a", "")),
        ("write_file", {"content": "b"}, FileChange("f", "write", None, "b")),
        ("append_file", {"content": "b"}, FileChange("f", "modify", None, "b")),
        ("delete_file", {}, FileChange("f", "delete")),
        ("edit_file", {}, FileChange("f")),
    ],
)
def test_an_edit_states_what_its_arguments_show(tool, arguments, change):
    assert tool_call(tool, {"path": "f", **arguments}, key="k", **AT).changes == (change,)


def test_the_order_of_arguments_does_not_make_a_call_different():
    one, other = (tool_call("grep", given, key="k", **AT) for given in ({"a": 1, "b": 2}, {"b": 2, "a": 1}))
    assert one.arguments == other.arguments


def test_an_argument_list_becomes_a_command_line():
    assert command_line(["/bin/zsh", "-lc", "a | b"]) == "a | b"
    assert command_line(["pytest", "-k", "a or b"]) == "pytest -k 'a or b'"
