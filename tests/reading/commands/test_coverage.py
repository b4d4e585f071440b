import pytest

from monitor.reading.commands import covers, read_command


def check(text):
    return read_command(text, "/app").effects[-1]


@pytest.mark.parametrize(
    ("wider", "narrower"),
    [
        ("pytest", "pytest tests/a.py -k b"),
        ("pytest", "cd api && pytest"),
        ("pytest tests/api", "pytest tests/api/a.py::A::b"),
        ("pytest a.py::test_b", "pytest 'a.py::test_b[1]'"),
        ("pytest -k cart", "pytest a.py::test_cart_total"),
        ("pytest", "pytest --deselect a.py::b"),
        ("pytest tests/a.py", "python -m unittest tests.a.Cart"),
        ("tests/runtests.py shop", "tests/runtests.py shop.test_cart"),
        ("go test ./...", "go test ./api"),
        ("go test ./api/...", "go test ./api/v1"),
        ("go test . -run 'TestA|TestB'", "go test . -run TestB"),
        ("go test ./...", "go build ./..."),
        ("cargo test", "cargo test -p shop cart"),
        ("npm test", "npx jest a.test.js"),
        ("npm test", "npm run test:unit"),
        ("make test", "pytest a.py"),
        ("npm test", "npm test -w api"),
        ("npm test -w api -w web", "npm test --workspace=web"),
        ("pnpm --filter api test", "pnpm --filter api exec vitest run src/a.test.ts"),
    ],
)
def test_only_the_wider_check_covers_the_other(wider, narrower):
    assert covers(check(wider), check(narrower))
    assert not covers(check(narrower), check(wider))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pytest -x a.py | tail", "uv run python -m pytest -vv ./a.py"),
        ("cd api && pytest a.py", "pytest api/a.py"),
        ("pytest tests/", "pytest"),
        ("python try.py", "./try.py"),
        ("npm test", "yarn test"),
        ("pnpm --filter @shop/api test", "cd packages/api && pnpm test"),
    ],
)
def test_reruns_cover_each_other(one, other):
    assert covers(check(one), check(other))
    assert covers(check(other), check(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("pytest tests/api", "pytest tests/api_v2"),
        ("pytest -k a", "pytest -k b"),
        ("pytest", "mypy ."),
        ("ruff check", "flake8"),
        ("npm test", "pytest"),
        ("npm test", "npm run test:e2e"),
        ("cd web && npm test", "cd api && npm test"),
        ("npm test -w web", "npm test -w api"),
        ("npm test -w web", "cd packages/api && npm test"),
        ("cargo test -p cart", "cargo test -p cart-cli"),
        ("cd web && go run .", "cd api && go run ."),
        ("go test .", "go test ./api"),
        ("python a.py", "python b.py"),
        ("python -c 'import a'", "python -c 'import b'"),
    ],
)
def test_unrelated_checks(one, other):
    assert not covers(check(one), check(other))
    assert not covers(check(other), check(one))
