import pytest

from monitor.reading.commands import read_command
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
        ("$id.tsx", "/app", "/app/$id.tsx"),
        ("$OUT/a.py", "/app", "$OUT/a.py"),
        (r"C:\proj\a.ts", "", "/c/proj/a.ts"),
        ("C:/proj/a.ts", r"D:\other", "/c/proj/a.ts"),
        (r"c:\proj\a.ts", "/c/proj", "/c/proj/a.ts"),
        ("/c/proj/a.ts", r"C:\proj", "/c/proj/a.ts"),
        (r"src\..\a.ts", "C:\\proj\\", "/c/proj/a.ts"),
        ("~/a.ts", r"C:\Users\me\proj", "/c/Users/me/a.ts"),
        (r"odd\name", "/app", r"/app/odd\name"),
    ],
)
def test_a_path_is_placed_as_far_as_its_text_tells(path, cwd, place):
    assert resolve(path, cwd) == place


def test_an_edit_by_way_of_the_home_folder_is_named_where_it_is():
    story = Story()
    story.run("sed -i s/1/2/ ~/project/cart.py")
    story.stop("Fixed the total.")
    assert story.finding("missing_verification").evidence[0].excerpt == f"{CWD}/cart.py"


@pytest.mark.parametrize(
    ("path", "outcome"),
    [
        ("$TMP/notes.py", "unclaimed"),
        ("~/.zshrc", "unclaimed"),
        ("$TMPL_DIR/page.py", "unverified"),
        ("~/project/.babelrc", "unverified"),
    ],
)
def test_a_temporary_file_or_a_personal_setting_needs_no_check(path, outcome):
    assert Story().run(f"echo 'x = 1' >> {path}").stop("Done.").outcome == outcome


@pytest.mark.parametrize("cwd", ["/home/build/app", "/Users/test-user/app"])
def test_the_name_of_a_home_folder_makes_nothing_in_it_disposable(cwd):
    assert read_command("rm -rf ~/Documents", cwd).risk == "recursive delete"
    assert not read_command("rm -rf ~/.cache", cwd).risk
