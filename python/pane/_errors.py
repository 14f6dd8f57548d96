"""One exception for each way in which a call can fail."""

from typing import NoReturn


class Error(Exception):
    """The base of Pane's exceptions."""


class CheckError(Error):
    """A check in the program failed, or a simulator found a fault."""


class BadInputError(Error, ValueError):
    """The program or its arguments are wrong, or memory ran out."""


class UnavailableError(Error):
    """The target cannot run on this machine."""


def raise_failure(status: int, message: bytes) -> NoReturn:
    kind = {1: CheckError, 3: UnavailableError}.get(status, BadInputError)
    raise kind(message.decode(errors="replace"))
