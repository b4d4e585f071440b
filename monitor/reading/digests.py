"""Short stand-ins for text, equal in every process."""

from xxhash import xxh3_64_intdigest


def digest(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"))
