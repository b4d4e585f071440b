"""Settings from a TOML file and the environment. The environment wins, and neither is needed."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import fields, replace

from monitor.errors import UsageError
from monitor.paths import default_config_file
from monitor.settings import Detection, Mode, Nudging

SIZE_LIMIT = 1 << 20


class Watch(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    listen: str = ""
    """Empty means 127.0.0.1:7719, or a free port if that is taken."""
    state_dir: str = ""
    """Empty means `paths.default_state_dir()`."""
    recent_hours: Annotated[float, Meta(ge=0)] = 24
    idle_seconds: Annotated[float, Meta(gt=0)] = 600
    max_sessions: Annotated[int, Meta(ge=1)] = 2000
    max_requests_per_second: Annotated[int, Meta(ge=1)] = 5000
    retention_days: Annotated[float, Meta(gt=0)] = 30
    webhook_url: str = ""
    webhook_format: Literal["auto", "json", "slack"] = "auto"


class Judge(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: str = ""
    model: str = ""
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 60
    max_questions: Annotated[int, Meta(ge=1)] = 5


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    detection: Detection = msgspec.field(default_factory=Detection)
    nudging: Nudging = msgspec.field(default_factory=Nudging)
    watch: Watch = msgspec.field(default_factory=Watch)
    judge: Judge = msgspec.field(default_factory=Judge)


def load_config(path: Path | None = None) -> Config:
    """Read `path`, or else the user's own file if there is one, then apply the environment."""
    if path is None and (own := default_config_file()).exists():
        path = own
    config = Config() if path is None else _from_file(path)
    for variable, text in os.environ.items():
        for section in Config.__struct_fields__:
            if variable.startswith(prefix := f"TRACE_MONITOR_{section.upper()}_") and text:
                try:
                    changed = _override(getattr(config, section), variable.removeprefix(prefix).lower(), text)
                except ValueError as error:
                    raise UsageError(f"{variable}: {_explain(error)}") from None
                config = replace(config, **{section: changed})
    return config


def _from_file(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            raise ValueError("a config file may be at most 1 MiB")
        tables = tomllib.loads(data.decode("utf-8-sig"))
        if isinstance(nudging := tables.get("nudging"), dict):
            _check_rule_modes(nudging.get("rules"))
        return msgspec.convert(tables, Config)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {_explain(error)}") from None


def _override(section: Struct, key: str, text: str) -> Struct:
    types = {field.name: field.type for field in fields(section)}
    _check_name("setting", key, types)
    value: Any = text
    if isinstance(getattr(section, key), dict | tuple):
        value = tomllib.loads(f"value = {text}")["value"]
    if isinstance(section, Nudging) and key == "rules":
        _check_rule_modes(value)
    return replace(section, **{key: msgspec.convert(value, types[key], strict=False)})


def _check_rule_modes(modes: object) -> None:
    """msgspec knows neither the rules' names, nor which key of a table held a wrong value."""
    if not modes or not isinstance(modes, dict):
        return
    from monitor.rules import RULES

    for rule, mode in modes.items():
        _check_name("rule", rule, RULES)
        _check_name(f"mode for {rule}", mode, get_args(Mode))


def _check_name(kind: str, name: object, known: Iterable[str]) -> None:
    if name not in (names := sorted(known)):
        raise ValueError(f"unknown {kind}: {name!r} (choose from {', '.join(names)})")


def _explain(error: Exception) -> str:
    """msgspec's message in TOML's terms."""
    cause, _, place = str(error).partition(" - at `$.")
    cause = cause.replace("Object contains unknown field", "unknown key").replace("enum value", "value")
    return f"{place.rstrip('`')}: {cause}" if place else cause
