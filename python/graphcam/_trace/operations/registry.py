"""torch's functions by name."""

from collections.abc import Callable
from typing import Any, TypeVar

Handler = Callable[..., Any]
Function = TypeVar("Function", bound=Handler)

#: A function, a method and their in-place forms share one name, and so one handler.
HANDLERS: dict[str, Handler] = {}


def operation(names: str) -> Callable[[Function], Function]:
    def register(handler: Function) -> Function:
        for name in names.split():
            assert name not in HANDLERS, name
            HANDLERS[name] = handler
        return handler

    return register


def define(table: dict[str, Handler]) -> None:
    for names, handler in table.items():
        operation(names)(handler)
