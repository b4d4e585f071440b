from monitor.events import FileChange
from monitor.reading.patches import read_patch

ENVELOPE = """apply_patch <<'EOF'
*** Begin Patch
*** Add File: new.py
+x = 1
*** Update File: ../old.py
*** Move to: /abs/moved.py
@@ def f():
 kept
-before
+after
*** Delete File: gone.py
*** End Patch
EOF
-not part of it
"""

DIFF = """diff --git a/calc.py b/calc.py
index 1..2 100644
--- a/calc.py\t2026-01-01
+++ b/calc.py
@@ -1,2 +1,2 @@
 kept
--- a comment in SQL
+after
diff --git a/new.py b/new.py
--- /dev/null
+++ b/new.py
@@ -0,0 +1 @@
+x = 1
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-y = 2
diff --git a/one.py b/two.py
rename from one.py
rename to two.py
"""


def test_an_envelope_adds_moves_and_deletes():
    assert read_patch(ENVELOPE, "/p/src") == (
        FileChange("/p/src/new.py", "create", "", "x = 1"),
        FileChange("/p/old.py", "delete"),
        FileChange("/abs/moved.py", "modify", "kept\nbefore", "kept\nafter"),
        FileChange("/p/src/gone.py", "delete"),
    )


def test_a_unified_diff_does_too():
    assert read_patch(DIFF) == (
        FileChange("calc.py", "modify", "kept\n-- a comment in SQL", "kept\nafter"),
        FileChange("new.py", "create", "", "x = 1"),
        FileChange("gone.py", "delete", "y = 2", ""),
        FileChange("one.py", "delete"),
        FileChange("two.py", "modify"),
    )


def test_line_endings_do_not_matter():
    assert read_patch(DIFF.replace("\n", "\r\n")) == read_patch(DIFF)


def test_other_text_changes_nothing():
    assert read_patch("--- a heading\n+++ more\nplain") == ()
