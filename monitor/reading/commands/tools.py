"""The test runners, compilers, type checkers, linters and formatters that are known by name."""

from typing import Literal

from msgspec import Struct

from monitor.reading.commands.calls import names, phrases
from monitor.reading.commands.model import CheckKind

# What a tool's operands are. `labels` may be dotted names as well as paths.
Operands = Literal["paths", "labels", "filters", "nothing"]


class Tool(Struct, frozen=True):
    kind: CheckKind
    ecosystem: str
    operands: Operands
    valued: frozenset[str]
    """Every option that takes a value, the next four included."""
    packages: frozenset[str]
    filters: frozenset[str]
    excludes: frozenset[str]
    targets: frozenset[str]
    narrows: frozenset[str]
    """Flags that select only some tests."""
    idle: frozenset[str]
    """Options with which it checks nothing."""
    fixes: frozenset[str]
    """Options with which it rewrites files."""
    inspects: frozenset[str]
    """For a tool that rewrites by default, the options with which it only reports."""


IDLE = names(
    "--version --help -h -help -version --collect-only --list --list-tests --listTests --dry-run"
    " --showConfig --show-config --print-config --init -showBuildSettings -showdestinations"
)


def _tools(
    kind: CheckKind,
    ecosystem: str,
    programs: str,
    valued: str = "",
    *,
    operands: Operands = "paths",
    packages: str = "",
    filters: str = "",
    excludes: str = "",
    targets: str = "",
    narrows: str = "",
    idle: str = "",
    fixes: str = "--fix --write",
    inspects: str = "",
) -> dict[str, Tool]:
    tool = Tool(
        kind,
        ecosystem,
        operands,
        names(f"--config {valued} {packages} {filters} {excludes} {targets}"),
        names(packages),
        names(filters),
        names(excludes),
        names(targets),
        names(narrows),
        IDLE | names(idle),
        names(fixes),
        names(inspects),
    )
    return dict.fromkeys(phrases(programs), tool)


_GO = "-o -tags -ldflags -gcflags -mod -modfile -p -C"
_CARGO = "--features -F --target --target-dir --profile --manifest-path -j --jobs --color --message-format"
_CARGO_PACKAGES = "-p --package"
_CARGO_PARTS = "--bin --test --example --bench"
_DOTNET = "-c --configuration -f --framework -v --verbosity -o --output -r --runtime -l --logger --collect"
_CHECKS = "--check --check-only --diff --dry-run --verify-no-changes --check-formatted --lint"

# fmt: off
TOOLS = {
    # Python
    **_tools("test", "python", "pytest",
        "-p -c -o -W -n -r --tb --maxfail --cov --cov-report --cov-config --rootdir --timeout --durations"
        " --junitxml --junit-xml --log-level --log-cli-level --color --capture --import-mode --dist --ds"
        " --basetemp --override-ini --confcutdir --numprocesses --reruns --count --asyncio-mode --settings",
        filters="-k -m", excludes="--deselect --ignore --ignore-glob", narrows="--lf --last-failed",
        idle="--co --fixtures --markers --setup-plan -V"),
    **_tools("test", "python", "unittest, nose2, nosetests, trial, doctest", "-t", operands="labels",
        filters="-k -p --pattern", targets="-s --start-directory"),
    **_tools("test", "python", "manage.py test, django-admin test, django test, setup.py test",
        "--settings --parallel --verbosity --pythonpath", operands="labels", filters="-k --tag",
        excludes="--exclude-tag"),
    **_tools("test", "python", "tox, nox, hatch test, behave", "-c", filters="-e -s --session -k", idle="-l"),
    **_tools("types", "python", "mypy, pyright, basedpyright, pytype, ty check, pyrefly check, pyre",
        "--config-file --python-version --cache-dir --follow-imports --project --pythonpath",
        targets="-p -m", excludes="--exclude"),
    **_tools("lint", "python", "ruff, ruff check, flake8, pylint, pyflakes, bandit, vulture",
        "--select --ignore --extend-select --output-format --max-line-length --line-length --disable"
        " --enable --rcfile --target-version -d -e", excludes="--exclude"),
    **_tools("lint", "python", "py_compile, compileall"),
    **_tools("build", "python", "setup.py build, setup.py build_ext, uv build, poetry build, hatch build,"
        " pdm build, maturin build, maturin develop", operands="nothing"),
    **_tools("style", "python", "black, isort, ruff format, hatch fmt", "-l --line-length --profile",
        inspects=_CHECKS),
    **_tools("style", "python", "autopep8, yapf, autoflake, pycodestyle, pydocstyle", fixes="-i --in-place"),
    # JavaScript and TypeScript
    **_tools("test", "js", "jest, vitest, vitest run, react-scripts test, ng test, karma start",
        "-c --reporter --reporters --maxWorkers --env --environment --pool --testTimeout"
        " --outputFile", targets="--root --rootDir --dir", narrows="--onlyChanged --changed --onlyFailures",
        filters="-t --testNamePattern --testPathPattern --testPathPatterns --project --shard",
        excludes="--testPathIgnorePatterns --exclude"),
    **_tools("test", "js", "mocha, ava, tap, jasmine, bun test, deno test, node --test, playwright test,"
        " cypress run", "-r --require -R --reporter --timeout --import --loader --workers --test-reporter",
        filters="-g --grep -f --fgrep -t --test-name-pattern --filter --match --project", targets="--spec",
        excludes="--ignore --exclude --grep-invert --test-skip-pattern"),
    **_tools("types", "js", "tsc, tsgo, vue-tsc, svelte-check, flow check, deno check, astro check",
        "--target --module --moduleResolution --lib --outDir --jsx --types", targets="-p --project",
        idle="-v"),
    **_tools("lint", "js", "eslint, oxlint, tslint, standard, xo, stylelint, biome check, biome lint,"
        " biome ci, ultracite, ultracite check, ultracite lint, publint, attw, deno lint,"
        " next lint, ng lint, knip", "-c --ext -f --format --max-warnings --rule",
        fixes="--fix --write --apply", idle="-v"),
    **_tools("build", "js", "webpack, rollup, esbuild, tsup, vite build, next build, nuxt build, ng build,"
        " astro build, parcel build, bun build, react-scripts build", operands="nothing"),
    **_tools("style", "js", "prettier, biome format", "--log-level --parser", fixes="--write -w"),
    **_tools("style", "js", "deno fmt, dprint fmt, oxfmt, ultracite fix", inspects=_CHECKS),
    **_tools("style", "js", "dprint check"),
    # Go
    **_tools("test", "go", "go test, gotestsum, ginkgo",
        f"{_GO} -count -timeout -parallel -coverprofile -covermode -coverpkg -cpu -benchtime -fuzztime"
        " --format", filters="-run --run -bench -fuzz --focus", excludes="-skip", narrows="-short",
        idle="-list"),
    **_tools("build", "go", "go build", _GO),
    **_tools("lint", "go", "go vet, staticcheck, golangci-lint run, revive, govulncheck, gosec",
        f"{_GO} -c --timeout -E --enable -D --disable --new-from-rev --build-tags --enable-only"),
    **_tools("style", "go", "gofmt, goimports, gofumpt", "-local -r", fixes="-w"),
    **_tools("style", "go", "go fmt, golangci-lint fmt", inspects="-n -d --diff"),
    # Rust
    **_tools("test", "rust", "cargo test, cargo t, cargo nextest run, cargo bench, cargo insta test,"
        " cargo miri test, cargo llvm-cov, cargo tarpaulin, cargo xtask test",
        f"{_CARGO} --test-threads", operands="filters", packages=_CARGO_PACKAGES,
        filters=f"{_CARGO_PARTS} -E", excludes="--skip --exclude", narrows="--lib --doc --bins --ignored"),
    **_tools("build", "rust", "cargo build, cargo b, cargo doc, rustc", _CARGO, operands="nothing",
        packages=_CARGO_PACKAGES, filters=_CARGO_PARTS),
    **_tools("types", "rust", "cargo check, cargo c", _CARGO, operands="nothing",
        packages=_CARGO_PACKAGES, filters=_CARGO_PARTS),
    **_tools("lint", "rust", "cargo clippy", _CARGO, operands="nothing",
        packages=_CARGO_PACKAGES, filters=_CARGO_PARTS),
    **_tools("lint", "rust", "cargo deny, cargo machete, cargo udeps", operands="nothing"),
    **_tools("style", "rust", "cargo fmt, rustfmt, cargo fix", "--edition -p", inspects=_CHECKS),
    # The JVM. Maven, Gradle and sbt are task runners.
    **_tools("build", "jvm", "javac, kotlinc, scalac", "-d -cp -classpath --class-path -sourcepath"),
    **_tools("lint", "jvm", "ktlint, detekt, checkstyle, pmd", "-c", fixes="-F --format --auto-correct"),
    **_tools("style", "jvm", "google-java-format", fixes="-i --replace"),
    **_tools("style", "jvm", "scalafmt", inspects="--test --check"),
    # .NET
    **_tools("test", "dotnet", "dotnet test, dotnet vstest", _DOTNET, filters="--filter", idle="-t"),
    **_tools("build", "dotnet", "dotnet build, dotnet publish, dotnet pack, msbuild", _DOTNET),
    **_tools("style", "dotnet", "dotnet format, dotnet csharpier", inspects=_CHECKS),
    **_tools("test", "dotnet", "Invoke-Pester"),
    **_tools("lint", "dotnet", "Invoke-ScriptAnalyzer", operands="nothing"),
    # Ruby
    **_tools("test", "ruby", "rspec, cucumber, rails test, minitest", "-f --format -r --require -I --order",
        filters="-e --example -t --tag -n --name", excludes="--exclude-pattern", narrows="--only-failures"),
    **_tools("lint", "ruby", "rubocop, standardrb, brakeman", "-c -f --format --only --except",
        fixes="-a -A --autocorrect --autocorrect-all --auto-correct --fix"),
    **_tools("types", "ruby", "srb tc, steep check"),
    # PHP
    **_tools("test", "php", "phpunit, pest, paratest, behat, artisan test, codecept run",
        "-c --configuration --bootstrap --log-junit -d", filters="--filter --group --testsuite",
        excludes="--exclude-group --exclude-filter"),
    **_tools("types", "php", "phpstan, phpstan analyse, phpstan analyze, psalm", "-c -l --level"),
    **_tools("lint", "php", "phpcs, phpmd, php -l", "--standard"),
    **_tools("style", "php", "php-cs-fixer fix, phpcbf, pint", inspects="--dry-run --test"),
    # C and C++
    **_tools("test", "c", "ctest, meson test", "-j -C --test-dir --timeout --preset", operands="filters",
        filters="-R -L --tests-regex --suite", excludes="-E -LE --exclude-regex", idle="-N"),
    **_tools("build", "c", "gcc, g++, cc, c++, clang, clang++, nvcc", "-o -I -L -D -l -x -include -isystem",
        idle="-E"),
    **_tools("build", "c", "cmake --build, meson compile", operands="nothing", filters="--target -t"),
    **_tools("lint", "c", "clang-tidy, cppcheck, cpplint", "-p -I"),
    **_tools("style", "c", "clang-format", fixes="-i"),
    # Swift, Elixir, Dart, Zig, Haskell
    **_tools("test", "swift", "swift test", "-c", filters="--filter", excludes="--skip",
        targets="--package-path"),
    **_tools("build", "swift", "swift build, swiftc", operands="nothing", targets="--package-path"),
    **_tools("lint", "swift", "swiftlint, swiftlint lint"),
    **_tools("style", "swift", "swiftformat, swift-format, swift format", inspects=_CHECKS),
    **_tools("test", "elixir", "mix test", "--include", filters="--only", excludes="--exclude",
        narrows="--failed --stale"),
    **_tools("build", "elixir", "mix compile, elixirc"),
    **_tools("types", "elixir", "mix dialyzer"),
    **_tools("lint", "elixir", "mix credo"),
    **_tools("style", "elixir", "mix format", inspects=_CHECKS),
    **_tools("test", "dart", "dart test, flutter test", filters="--name --plain-name"),
    **_tools("types", "dart", "dart analyze, flutter analyze"),
    **_tools("style", "dart", "dart format", inspects="--set-exit-if-changed"),
    **_tools("test", "zig", "zig test, zig build test", filters="--test-filter"),
    **_tools("build", "zig", "zig build", operands="nothing"),
    # Nix
    **_tools("test", "", "nix flake check", operands="nothing"),
    **_tools("build", "", "nix-build, nix-instantiate, nixos-rebuild, darwin-rebuild, home-manager build,"
        " home-manager switch", operands="nothing"),
    **_tools("lint", "", "statix check, deadnix", fixes="-e --edit"),
    **_tools("style", "", "nix fmt, nixfmt, nixpkgs-fmt, alejandra, treefmt",
        inspects="--check -c --ci --fail-on-change"),
    # Documents
    **_tools("build", "tex", "latexmk, pdflatex, xelatex, lualatex", operands="nothing", idle="-c -C -v"),
    **_tools("build", "", "tectonic, typst compile, quarto render, hugo", operands="nothing", idle="-v"),
    **_tools("style", "", "chktex, lacheck, lychee, rumdl check"),
    # Shell, and tools for any language
    **_tools("test", "shell", "bats, shellspec, prove", filters="-f --filter"),
    **_tools("lint", "shell", "shellcheck", "-s -e -S -f"),
    **_tools("style", "shell", "shfmt", "-i -ln", fixes="-w --write"),
    **_tools("test", "", "bazel test, helm test, dbt test, dbt build", filters="--test_filter"),
    **_tools("test", "", "act, busted, hurl, newman run, k6 run", "-W", operands="nothing", filters="-j",
        idle="-l -n"),
    **_tools("build", "", "docker build, docker buildx build, docker compose build, bazel build,"
        " sphinx-build, mkdocs build, nix build, goreleaser build", operands="nothing"),
    **_tools("lint", "", "pre-commit run, prek run, lefthook run, hk check", "-c --hook-stage --from-ref"
        " --to-ref", operands="filters", filters="--files"),
    **_tools("lint", "", "hadolint, yamllint, semgrep, tflint, zizmor, luacheck, checkov, gitleaks,"
        " reuse lint",
        "-c -f -d"),
    **_tools("lint", "", "xmllint, plutil -lint, js-yaml, jsonlint, nix-instantiate --parse, luac -p"),
    # These load configuration as its own tool would, which is all the checking that it can get.
    **_tools("types", "", "actionlint, terraform validate, helm lint, buf lint, ansible-lint,"
        " goreleaser check, check-jsonschema, kubeconform, cfn-lint, promtool check, nginx -t,"
        " systemd-analyze verify", "-c -f -d --schemafile --builtin-schema"),
    **_tools("style", "", "markdownlint, markdownlint-cli2, codespell, typos, cspell, vale", "-c",
        fixes="--fix -w"),
    **_tools("style", "", "terraform fmt, taplo fmt, stylua, mdformat, hk fix", inspects=f"{_CHECKS} -check"),
}

PARSERS = phrases(
    "py_compile, compileall, php -l, xmllint, plutil -lint, js-yaml, jsonlint,"
        " nix-instantiate --parse, luac -p"
)

# The options of a runner that hides behind a project's task or script, and so could be any of the above.
ANY_RUNNER = _tools("test", "", "any",
    "--settings --parallel --verbosity --reporter --timeout --tb -C -f --file -j --dir --cwd --prefix -P"
    " --directory -scheme -destination -project -workspace -configuration -sdk",
    operands="labels", filters="-k -t -g --grep --filter -F --tests -run --testNamePattern --testPathPattern"
    " -Dtest -p", excludes="--exclude --ignore --deselect --skip --testPathIgnorePatterns",
)["any"]
# fmt: on
