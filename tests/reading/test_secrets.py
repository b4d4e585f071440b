import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.reading.commands import Check, read_command
from monitor.reading.secrets import excerpt, redact, sure_secret

# Fakes are joined here so that no scanner takes this file for a leak.
BODY = "aB3dE5gH7j" * 4
TOKENS = [
    *(
        prefix + BODY
        for prefix in ("gh" + "p_", "github" + "_pat_", "gl" + "pat-", "xo" + "xb-", "AI" + "za")
    ),
    *(
        prefix + BODY
        for prefix in ("s" + "k-", "s" + "k-ant-api03-", "s" + "k_live_", "h" + "f_", "np" + "m_")
    ),
    "AK" + "IA" + "Q7X2" * 4,
    "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxIn0." + BODY,
]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = ["Zm9v" * 16, "YmF+" * 16, "cXV4eg=="]

PLACES = [
    "DB_PASSWORD=@@ ./migrate",
    "export API_TOKEN='@@'",
    "PGPASSWORD=@@ psql",
    "SECRET_KEY = '@@'",
    "DB_PASS=@@",
    "MYSQL_PWD=@@",
    "aws_secret_access_key = @@",
    '{"password": "@@", "user": "a"}',
    '{\\"client_secret\\":\\"@@\\"}',
    "{'apiKey': '@@'}",
    "db:\n  password: @@\n  host: x",
    'token = "@@"',
    'password: str = "@@"',
    "os.environ['API_KEY'] = '@@'",
    "connect(user='a', password='@@')",
    "Server=db;Pwd=@@;Database=x",
    "//registry.example/:_authToken=@@",
    "tool --password @@ --verbose",
    "tool --api-key=@@",
    "tool --github-token '@@' | cat",
    "curl -u admin:@@ https://example.com",
    "curl --user 'admin:@@' https://example.com",
    "mysql -u root -p@@ shop",
    "sshpass -p @@ ssh host",
    "docker login -u me -p @@",
    "redis-cli -a @@ ping",
    "aws configure set aws_secret_access_key @@",
    "postgres://app:@@@db:5432/shop",
    "redis://:@@@cache",
    "https://example.com/?access_token=@@&page=2",
    "curl -H 'Authorization: Bearer @@' x",
    '"Authorization": "Basic @@"',
    "X-Api-Key: @@",
    "curl -H 'Cookie: sid=@@' x",
    "<password>@@</password>",
]


@pytest.mark.parametrize("token", TOKENS)
def test_a_well_known_token_is_redacted_wherever_it_stands(token):
    assert redact(f"echo '{token}' | login") == "echo 'REDACTED' | login"


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_known_by_its_place_and_the_rest_is_kept(place):
    redacted = redact(place.replace("@@", "hunter2xyz", 1))
    assert redacted == place.replace("@@", "REDACTED", 1)
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("password: swordfish", "password: REDACTED"),
        ("password: swordfish # dev", "password: REDACTED # dev"),
        ("PASSWORD=my_secret make", "PASSWORD=REDACTED make"),
        ("PASSWORD=correct.horse make", "PASSWORD=REDACTED make"),
        ("PASSWORD=a[b]9 make", "PASSWORD=REDACTED make"),
        ("password=Tr0ub[dor(3 make", "password=REDACTED make"),
        ("password: ab(cd[ef", "password: REDACTED"),
        ("PASSWORD='$up3r s3cret!' make", "PASSWORD='REDACTED' make"),
        ("PASSWORD=abc;make", "PASSWORD=REDACTED;make"),
        ("PASSWORD=abc&&make", "PASSWORD=REDACTED&&make"),
        ('password="two words, cut of', 'password="REDACTED'),
        ('password="a\\"b" x', 'password="REDACTED" x'),
        ("amqp://app:p@ss@broker/", "amqp://app:REDACTED@broker/"),
        ("Cookie: a=1; b=2", "Cookie: a=REDACTED"),
    ],
)
def test_the_whole_value_goes_and_nothing_more(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "lines",
    [
        [BEGIN, *KEY_LINES, END],
        [BEGIN, *KEY_LINES],
        [*KEY_LINES, END],
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "", *KEY_LINES, END],
    ],
)
@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", " ", "\n   12\t", '\\n"\n"'])
def test_a_private_key_is_redacted_even_when_cut_off(lines, joint):
    redacted = redact(joint.join(lines))
    assert not any(line[:8] in redacted for line in KEY_LINES[: 2 + (END in lines)])
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "token = get_token()",
        "token = self.token",
        "password = decode(blobs[name],",
        "password = decode(raw + salt)",
        "password = args.password",
        "password = new_value",
        "login(password=password, token=tok)",
        "def login(password: str, token: str | None = None):",
        "if password == other:",
        "secret = os.environ['APP_SECRET']",
        "API_TOKEN=$API_TOKEN make",
        'PASSWORD="${PASSWORD}" make',
        "token: ${{ secrets.TOKEN }}",
        "SyntaxError: Unexpected token: punc",
        "max_tokens=4096",
        "sort_key='name'",
        "cache_key = 'user_profile_v2'",
        "tests/test_auth.py::test_token::test_password FAILED",
        "FAILED test_reset_password: AssertionError",
        "test_token[user1-expired] PASSED",
        "--- PASS: TestToken (0.01s)",
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "git checkout task-1234-rename-the-billing-module",
        "pip install sk-learn-extras-for-everyone",
        "docker run -u 1000:1000 -p 80:80 app",
        "git push -u origin HEAD:main",
        "mysql -p shop",
        "docker login --password-stdin",
        "the --token flag is required",
        "https://example.com:8080/a@b",
        "ssh://git@example.com/repo",
        "PWD=/home/me",
        "Invalid password: too short",
        "\x1b[32mok\x1b[0m",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_colour_codes_do_not_hide_a_secret():
    coloured = TOKENS[0][:2] + "\x1b[1;31m" + TOKENS[0][2:9] + "\x1b[m\x1b[K" + TOKENS[0][9:]
    assert redact(coloured) == excerpt(coloured) == "REDACTED"


def test_an_excerpt_is_one_line_that_cannot_steer_a_terminal():
    text = "\x1b]0;title\x07a\x1b[2J\r\n\tb\x00\x9b1m\u202e\u2066\ud800 c\u2028d\x85e"
    assert excerpt(text) == "a b c d e"


def test_an_excerpt_shows_when_it_was_clipped():
    assert excerpt("abcde", 5) == "abcde"
    assert excerpt("abcdef", 5) == "abcd…"
    assert excerpt("x" * 10_000_000, 5) == "xxxx…"


@pytest.mark.parametrize("filler", ["x ", "  "])
def test_no_cut_exposes_part_of_a_secret(filler):
    for length in range(700):
        assert "aB3" not in excerpt(f"a {filler * length}{TOKENS[0]} https://me:{BODY}@host", 60)


PIECES = [
    "password",
    "token",
    "=",
    ":",
    " ",
    '"',
    "'",
    "\\",
    "\n",
    "://",
    "@",
    "x9",
    "--",
    "\x1b[0m",
    BODY,
    BEGIN,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES + TOKENS[:1])).map("".join), st.integers(0, 80))
def test_redaction_is_idempotent_and_excerpts_are_bounded(text, limit):
    assert redact(redact(text)) == redact(text)
    assert len(excerpt(text, limit)) <= limit
    assert excerpt(text, limit).isprintable()


@pytest.mark.parametrize(
    "text",
    [
        'echo "${SOME_TOKEN:-}" ${GH_TOKEN:+set} ${DB_PASSWORD:?missing}',
        "AAAAB3NzaC1" + "eyJ" + "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLmn==",
        "  --token TOKEN   what to log in with\n  --password string\n  --secret  Name of the entry",
        "use --token to log in",
    ],
)
def test_expansions_encoded_data_and_help_text_hold_no_secret(text):
    assert redact(text) == text


@pytest.mark.parametrize("sign", [":-", ":="])
def test_a_default_in_an_expansion_may_be_one(sign):
    assert redact(f"${{DB_PASSWORD{sign}hunter2}}") == f"${{DB_PASSWORD{sign}REDACTED}}"


@pytest.mark.parametrize(
    "text",
    [
        "Send the Bearer header instead of the cookie.",
        "The password is required, and the token has expired.",
        "error: password mismatch",
        'password authentication failed for user "reporting2"',
        "All tests pass: `npm test` and the two-pass resolver.",
        "Tests pass: 43/43",
        "fix(secrets): rotate them weekly",
        "password_min_length: 12",
        "PASSWORD_FILE=/run/secrets/db make",
        "password: string;",
        'password = input("Type it: ") or request.form.get("pw")',
        '["username", "password", "email"]',
        "The token fix is in 3f786850e387550fdab836ed7e6dc881de23001b.",
        "session 0d6f1c52-8a3e-4b7d-9c10-5e2f7a9b3c41 ended",
        "sha256:" + "9f86d081884c7d65" * 4,
        '"integrity": "sha512-' + BODY * 2 + '=="',
        "request_id: " + BODY,
        "passwords are hashed with argon2id, sha256 or pbkdf2 and kept as base64",
        "TestParseHTTP2FrameWithTLS13AndIPv6 test_x509_sha256_rsa2048_roundtrip useS3PresignedUrlV4",
        "src/auth/password/ResetForm2.tsx(14,3): error TS2345",
        f"/tmp/build/{BODY}/out.log dist/index-{BODY[:16]}.js",
        "CI: Pytest (3.14) pass 3m17s, and a later pass is needed.",
        'grep -q "^ENV AUTH_SECRET" src/Shop.Web/Dockerfile',
        "WIP on credential-migration: 3f78685 cover it",
        rf"C:\Temp\{BODY}\notes.md",
        "git log --format=%H%x09%P%x09%s",
    ],
)
def test_evidence_stays_readable(text):
    assert redact(text) == text


def test_two_random_names_stay_two():
    one, other = redact(f"cd {BODY}"), redact(f"cd {BODY[::-1]}")
    assert one != other
    assert re.fullmatch(r"cd REDACTED_\w{4}", one)


@pytest.mark.parametrize(
    "command",
    [
        'grep "password=" .env && pytest -k "cart"',
        "grep 'token: ' notes | wc -l; pytest -k 'cart'",
        """rg '{PIN: "' src | head; pytest -k "cart" """,
        "(export PW=abc12);pytest",
        "PASSWORD=abc|tee log;pytest",
        "PASSWORD=ab;C9d pytest",
        "API_KEY= pytest",
        "cat > a.yml <<EOF\npassword:\nEOF\npytest",
        "echo password:\npytest",
        "read -s password\npython3 -m pytest",
        'sed -i "s/password=.*/password=x/" a.ini && pytest',
    ],
)
def test_a_redacted_command_still_runs_its_check(command):
    effects = read_command(redact(command), "/work").effects
    assert [effect.program for effect in effects if isinstance(effect, Check)] == ["pytest"]


@pytest.mark.parametrize(
    "place", ["password:\n  @@", "- name: DB_PASSWORD\n  value: @@", "use @@ as the password"]
)
def test_no_cut_parts_a_value_from_its_name(place):
    text = "Note this.\n" + place.replace("@@", "zebrafish") + "\n" + "more " * 300
    assert not [limit for limit in range(80) if "zeb" in excerpt(text, limit)]


def test_only_a_secret_beyond_doubt_is_called_sure():
    assert sure_secret(f"use {TOKENS[0]}") == "an access token"
    assert sure_secret("connect to postgres://app:hunter2@db/shop") == "a password in an address"
    assert sure_secret("\n".join([BEGIN, *KEY_LINES])) == "a private key"
    assert sure_secret("the password is hunter2") == "a password or key"
    assert sure_secret(f"the password is wrong, see {BODY} and postgres://app:$PW@db") == ""
