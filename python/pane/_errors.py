"""One exception for each way in which a call can fail."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn


class Error(Exception):
    """The base of Pane's exceptions."""


class CheckError(Error):
    """A check in the program failed, or a simulator found a fault."""


class BadInputError(Error, ValueError):
    """The program or its arguments are wrong, or memory ran out."""


class UnavailableError(Error):
    """The target cannot run on this machine."""


def raise_failure(status: int, message: bytes) -> NoReturn:
    """`status` is a `PaneStatus` of Runtime/Runtime.h."""
    kind = {1: CheckError, 3: UnavailableError}.get(status, BadInputError)
    raise kind(message.decode(errors="replace"))


def check_choice(
    role: str, name: Any, choices: Sequence[str], synonyms: Mapping[str, str] | None = None
) -> None:
    """Refuses a name that is none of `choices`, and suggests the nearest."""
    if isinstance(name, str) and name in choices:
        return
    known = {choice: choice for choice in choices} | dict(synonyms or {})
    near = difflib.get_close_matches(str(name).lower(), known, 1)
    hint = f"; did you mean {known[near[0]]!r}?" if near else "."
    raise BadInputError(f"unknown {role} {name!r}{hint} The choices are {', '.join(choices)}")
