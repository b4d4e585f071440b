from monitor.bounded import append, remember


def test_a_dict_forgets_the_key_that_was_set_longest_ago():
    recent = {}
    for value, key in enumerate("abac"):
        remember(recent, key, value, limit=2)
    assert list(recent.items()) == [("a", 2), ("c", 3)]


def test_a_list_keeps_its_end():
    recent = []
    for value in range(5):
        append(recent, value, limit=2)
    assert recent == [3, 4]
