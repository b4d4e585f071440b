"""Our handlers within an agent's hook file. Text in, text out; `ValueError` for a broken file."""

from functools import reduce
from operator import getitem
from typing import Any

from monitor.agents.setup import HookFile, Json, Slot
from monitor.install import json_text
from monitor.install.route import MARK


def load(layout: HookFile, text: str) -> Json:
    document = json_text.load(text, comments=layout.comments) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return document


def ours(layout: HookFile, text: str) -> dict[Slot, Json]:
    return {slot: handler for slot, handler in _handlers(layout, text).items() if _is_ours(handler)}


def add(layout: HookFile, text: str, command: str) -> str:
    """A handler that is there already is updated where it stands, so that no other handler moves."""
    handler = layout.handler(command)
    text = text if text.strip() else "{}\n"
    present = ours(layout, text)
    for event in layout.events:
        keys = layout.keys(load(layout, text), event)
        slot = next((slot for slot in present if slot.event == event), None)
        if slot is None:
            text = json_text.append(text, keys, {"hooks": [handler]})
        elif present[slot] != handler:
            text = json_text.replace(text, (*keys, slot.group, "hooks", slot.position), handler)
    return text


def remove(layout: HookFile, text: str) -> str:
    """Take out our handlers and whatever held nothing else."""
    for slot in reversed(ours(layout, text)):
        document = load(layout, text)
        events = layout.keys(document, slot.event)
        keys: tuple[str | int, ...] = (*events, slot.group, "hooks", slot.position)
        if len(_at(document, keys[:-1])) == 1:
            keys = keys[:-2]
            while len(keys) > 1 and len(_at(document, keys[:-1])) == 1:
                keys = keys[:-1]
        text = json_text.remove(text, keys)
    return text


def moves(layout: HookFile, text: str) -> dict[Slot, Slot | None]:
    """Where each handler stands after `remove`."""
    before = _handlers(layout, text)
    theirs = [slot for slot, handler in before.items() if not _is_ours(handler)]
    return dict.fromkeys(before) | dict(zip(theirs, _handlers(layout, remove(layout, text)), strict=True))


def _at(document: Any, keys: json_text.Keys) -> Any:
    return reduce(getitem, keys, document)


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and str(handler.get("command")).endswith(MARK)


def _handlers(layout: HookFile, text: str) -> dict[Slot, Any]:
    document = load(layout, text)
    handlers: dict[Slot, Any] = {}
    for event in layout.events:
        *outer, name = layout.keys(document, event)
        table: Any = document
        for key in outer:
            if not isinstance(table := table.get(key, {}), dict):
                raise ValueError(f'"{key}" is not an object')
        if not isinstance(groups := table.get(name, []), list):
            raise ValueError(f'"{name}" is not a list')
        for number, group in enumerate(groups):
            match group:
                case {"hooks": list(listed)}:
                    handlers |= {Slot(event, number, at): handler for at, handler in enumerate(listed)}
    return handlers
