import pytest

from monitor.reading.places import resolve
from tests.support.story import CWD, Story


@pytest.mark.parametrize(
    ("path", "cwd", "place"),
    [
        ("src/../a.py", "/app", "/app/a.py"),
        ("a.py", "/", "/a.py"),
        ("./a.py", "", "a.py"),
        ("/etc/hosts", "/app", "/etc/hosts"),
        ("", "/app", ""),
        ("~/shop/a.py", "/Users/me/shop", "/Users/me/shop/a.py"),
        ("~/a.py", "/root", "/root/a.py"),
        ("~/a.py", "/rooted/app", "~/a.py"),
        ("$OUT/a.py", "/app", "$OUT/a.py"),
    ],
)
def test_a_path_is_placed_as_far_as_its_text_tells(path, cwd, place):
    assert resolve(path, cwd) == place


def test_an_edit_by_way_of_the_home_folder_is_named_where_it_is():
    story = Story()
    story.run("sed -i s/1/2/ ~/project/cart.py")
    story.stop("Fixed the total.")
    assert story.finding("missing_verification").evidence[0].excerpt == f"{CWD}/cart.py"


def test_a_file_in_a_temporary_folder_named_by_a_variable_needs_no_check():
    story = Story()
    story.edit()
    story.succeed()
    story.run("echo 'x = 1' > $TMP/notes.py")
    story.stop()
    assert story.outcome == "verified"
