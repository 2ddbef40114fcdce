"""Errors that lead from the names of gensim 3, which old tutorials still use, to today's."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn


class Removed:
    """An attribute that is gone. Reading it says what to `use`."""

    def __init__(self, use: str) -> None:
        self._use = use

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(f"{self._name} was removed in gensim 4: use {self._use}")


def renamed[F: Callable[..., Any]](**new_names: str) -> Callable[[F], F]:
    """Make a function, or a class's constructor, refuse each old argument by its new name."""

    def decorate(definition: Any) -> Any:
        if isinstance(definition, type):
            definition.__init__ = decorate(vars(definition)["__init__"])  # type: ignore[misc]
            return definition

        @wraps(definition)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if old := [name for name in keywords if name in new_names]:
                changes = " and ".join(f"{name}= is now {new_names[name]}=" for name in old)
                raise TypeError(f"as in gensim 4, {changes}")
            return definition(*arguments, **keywords)

        return checked

    return decorate
