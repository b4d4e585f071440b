"""What a file is for, judged by its path alone."""

import posixpath
import re
from functools import lru_cache
from typing import Literal

from monitor.reading.places import from_home, resolve
from monitor.reading.trees import worktree_of

# `scratch` is a temporary, reproduction or debugging file; `inert` is prose, ignore files, images, logs.
Role = Literal["source", "test", "config", "generated", "scratch", "inert"]
COUNTING_ROLES = ("source", "test", "config")
"""A change to such a file can change behaviour."""

_EXTENSIONS = {
    "python": "py pyi pyx pxd ipynb",
    "js": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "go": "go",
    "rust": "rs",
    "jvm": "java kt kts scala groovy gradle clj",
    "dotnet": "cs fs vb csproj fsproj sln razor",
    "ruby": "rb rake gemspec erb",
    "php": "php",
    "c": "c h cc cpp cxx hh hpp hxx cu m mm",
    "swift": "swift",
    "dart": "dart",
    "elixir": "ex exs",
    "lua": "lua",
    "zig": "zig",
    "shell": "sh bash zsh fish bats",
    "sql": "sql",
    "other": "hs ml mli erl r jl pl pm nim cr sol gd elm f90 ps1 psm1",
}
_LANGUAGES = {suffix: family for family, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}

_TEMP_FOLDER = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev)/|.*/AppData/Local/Temp/"
    r"|\$\{?(?i:te?mp(?:_?(?:dir|file))?)\b"
)
_PERSONAL_SETTINGS = re.compile(r"~/\.[^/]+")
_AGENT_NOTES = re.compile(
    r"(?:^|/)\.(?:claude|codex|gemini|cursor|opencode|pi|openhands)/(?:[^/]+/){0,3}(?:plans?|memory|memories|todos)/"
    r"|(?:^|/)\.git/(?!hooks/)|/\.claude/projects/"
)
_BACKUP = re.compile(r"(?:[._](?:bak|backup)\d*|\.(?:orig|old|rej|tmp|temp|swp|save|patch|diff)|~)$")
_PROSE = re.compile(
    r"\.(?:md|mdx|markdown|rst|adoc|txt|log|out|png|jpe?g|gif|svg|ico|webp|pdf|mp4|example|sample)$"
    r"|\.(?:tex|bib|org|rtf|docx?|pptx?|xlsx?|csv|tsv|parquet|heic|tiff?|mov|mp3|wav|zip|t?gz|drawio|mmd|puml)$"
    r"|^\.[\w-]*ignore$|^\.(?:gitattributes|gitkeep|mailmap|editorconfig|ds_store)$"
    r"|^(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|news|todo|codeowners)(?:-\w+)?$"
)
# What is only ever read by people: a manual's pages and data, mock-ups in a tool's folder, forms, samples.
_DOCUMENTATION = re.compile(
    r"^docs?/.*\.(?:ya?ml|json|html|css)$|(?:^|/)\.[\w-]+/.*\.html$|(?:^|/)mkdocs\.ya?ml$"
    r"|\.github/(?:issue_template/|funding\.)|\.(?:example|sample)\.(?:ya?ml|json|toml)$"
)
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|__pycache__|\.venv|\.next|\.tox|\.\w+_cache|htmlcov|[^/]{1,80}\.egg-info|dist|__generated__)/"
    r"|^(?:(?:packages|apps|crates)/[^/]+/)?(?:build|target|out|obj)/"
    r"|(?:\.lockb?|[-.]lock\.(?:json|ya?ml)|(?:^|/)go\.(?:work\.)?sum|\.pb\.(?:go|cc|h)|_pb2(?:_grpc)?\.pyi?|\.min\.(?:js|css)"
    r"|\.(?:js|css)\.map|[._](?:gen|generated)\.\w+|\.g\.(?:dart|cs)|\.(?:pyc|o|so|class|tsbuildinfo)|(?:^|/)\.coverage)$"
)
_CONFIG = re.compile(
    r"^(?:\.github|\.circleci|\.ci|\.gitlab|\.husky|\.vscode|\.idea|\.devcontainer|\.claude|\.codex|\.gemini|\.cargo)/"
    r"|(?:^|/)(?:\.[^/]+|(?:gnu)?makefile|justfile|jenkinsfile|gemfile|rakefile|pipfile|dockerfile[^/]*|go\.(?:mod|work)"
    r"|setup\.py|noxfile\.py|cmakelists\.txt|(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]+|manifest\.in"
    r"|pom\.xml|phpunit\.xml[^/]*|(?:package|composer|deno|biome|turbo|[tj]sconfig[^/]*)\.jsonc?)$"
    r"|(?:^|/)(?:\.[\w-]+/.*|[^/]*(?:config|settings|manifest|plugin|hooks|schema|vercel|app)[^/]*)\.json[c5]?$"
    r"|\.(?:toml|ini|cfg|conf|ya?ml|properties|gradle|gradle\.kts|[cf]sproj|sln|gemspec|cmake|mk|runsettings)$"
    r"|^(?:[^/]+/){0,2}(?<!src/)[\w-]+\.(?:config|conf)\.(?:[cm]?[jt]s|json)$"
)
_TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|e2e|[\w-]{1,60}[._-]tests)/"
)
_TEST_NAME = re.compile(
    r"^(?:test_.*|tests?|conftest)\.\w+$|[._-](?:tests?|spec|unittest|cy)\.\w+$|\.bats$"
    r"|[A-Za-z0-9](?:Tests?|Spec|(?<![A-Z])IT)\.(?:java|kt|scala|groovy|cs|fs|php|swift|cpp)$"
)
# Throwaway wherever it lies.
_SCRATCH_NAME = re.compile(
    r"^(?:test_|_)?(?:repro|reproduce|reproduction|reproducer|scratch|tmp)(?:\d|[._-]|$)"
)
# Throwaway only at the top of a project: deeper down these are real modules.
_LOOSE_SCRATCH_NAME = re.compile(
    r"^(?:test_|_)?(?:debug|temp|verify|poc|try|quick|minimal|issue|bug|fix|edge_cases?|apply_(?:fix|patch))(?:\d|[._-])"
    r"|[_-](?:repro|debug|tmp|temp|scratch|fix|issue)\d*\.\w+$"
)
_SCRATCH_FOLDER = re.compile(r"(?:\.?(?:tmp|temp|scratch)|(?:test_)?repro(?:duce|duction)?(?:[_-][^/]*)?)/")


@lru_cache(maxsize=2048)
def language_of(path: str) -> str:
    """A family such as `python`, `js` or `go`; empty when the name does not tell."""
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower(), "") if dot else ""


def is_test_name(path: str) -> bool:
    """The file's own name says that it holds tests, as a fixture's or a helper's does not."""
    return bool(language_of(path) and _TEST_NAME.search(posixpath.basename(path)[-255:]))


@lru_cache(maxsize=2048)
def role_of(path: str, cwd: str = "") -> Role:
    cwd = resolve(cwd, "")
    path, root = resolve(path[:4096].replace("\\", "/"), cwd), cwd.rstrip("/") + "/"
    if _AGENT_NOTES.search(path):
        return "inert"
    if worktree := worktree_of(path, cwd):
        root = f"{worktree}/"
    if cwd and path.startswith(root):
        path = path.removeprefix(root)
    elif _TEMP_FOLDER.match(path):
        return "scratch"
    elif _PERSONAL_SETTINGS.fullmatch(from_home(path)):
        return "inert"
    elif not cwd and path.startswith("/") and path.count("/") == 2:
        # A container's project folder, such as /app or /workspace.
        path = posixpath.basename(path)
    return _role_in_project(path)


def _role_in_project(path: str) -> Role:
    lowered = path.lower()
    name = posixpath.basename(lowered)
    if _BACKUP.search(name) or _SCRATCH_FOLDER.match(lowered):
        return "scratch"
    if _GENERATED.search(lowered):
        return "generated"
    in_tests = bool(_TEST_FOLDER.search(lowered))
    is_config = bool(_CONFIG.search(lowered))
    if _PROSE.search(name) and not (is_config and name.endswith(".txt")):
        return "test" if in_tests and name.endswith((".txt", ".out", ".csv", ".tsv")) else "inert"
    if _DOCUMENTATION.search(lowered):
        return "inert"
    if in_tests:
        return "test"
    if is_config:
        return "config"
    is_loose = name == lowered and language_of(name) in ("python", "js", "shell", "ruby", "php")
    if _SCRATCH_NAME.match(name) or (is_loose and _LOOSE_SCRATCH_NAME.search(name)):
        return "scratch"
    return "test" if is_test_name(path) else "source"
