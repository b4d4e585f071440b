"""One vocabulary per language, imported when a message first needs it.

`WORDS` maps one or more classes of `tags.Tag` to entries separated by white space; the empty key lists
words to pass over. In an entry `_` joins words, `{a,b}` offers a choice, and `^` and `$` stand for the
start and end of a sentence. The longest entry wins.

A module may also set `VERB_LAST` (negation and mood follow the verb), `ENDINGS` (a pattern for
characters to pass over when unknown) and `SPELLING` (a `str.translate` table applied first).
"""
