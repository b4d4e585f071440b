import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.reading.secrets import excerpt, redact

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
