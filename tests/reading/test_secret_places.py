"""Every kind of value, in every way of writing a secret in `secret_places.txt`, is masked."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

import pytest

from monitor.reading.secrets import excerpt, redact

PLACES = Path(__file__).with_name("secret_places.txt").read_text().partition("\n\n")[2].splitlines()


def values(kind, chance):
    def letters(count, alphabet=string.ascii_letters + string.digits):
        return "".join(chance.choices(alphabet, k=count))

    base = base64.b64encode(chance.randbytes(30)).decode()
    hexes = letters(32, "0123456789abcdef")
    lower = letters(32, string.ascii_lowercase + string.digits)
    made_up = ["marmot7", "Juniper2019", "Gazebo!41x", "walrus-tundra-58", letters(20)]
    return {
        "P": ["quartzfish", *made_up],
        "M": made_up,
        "K": [letters(24), hexes, str(uuid.UUID(int=chance.getrandbits(128))), base, lower],
        "X": [f"Banjo{sign}k3Xq7otter" for sign in "[(;&/),{:<|"],
        "R": [letters(32)],
        "L": [lower],
        "B": [base],
        "H": [hexes],
        "N": [letters(6, string.digits)],
        "F": ["velvet cobalt mango pickle"],
    }[kind]


@pytest.mark.parametrize("place", PLACES)
def test_no_part_of_the_value_is_left(place):
    slot = re.search("@([A-Z])@", place)
    for value in values(slot[1], random.Random(place)):
        text = place.replace("⏎", "\n").replace("⇥", "\t").replace(slot[0], value)
        redacted = redact(f"Before.\n{text}\nAfter that.")
        pieces = {value[at : at + 6] for at in range(len(value) - 5)}
        assert not [piece for piece in pieces if piece in redacted + excerpt(text)], redacted
        assert redacted.startswith("Before.\n")
        assert redacted.endswith("\nAfter that.")
        assert redact(redacted) == redacted
