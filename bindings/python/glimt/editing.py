"""Transactions, and the listeners that hear of them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Literal, final

from . import _native
from ._native import Editing
from ._values import to_json


@dataclass(frozen=True)
class Change:
    """One field that was set, or one item that came, went or moved."""

    kind: Literal["set", "insert", "remove", "move"]
    path: str
    before: Any
    after: Any


@dataclass(frozen=True)
class ChangeSet:
    """What one transaction has changed."""

    revision: int
    label: str
    origin: str
    changes: tuple[Change, ...]


class Listener:
    """Calls a function after each commit that concerns it, until it is closed."""

    def __init__(self, changes: _native.Changes, call: Callable[[ChangeSet], object], others: list["Listener"]) -> None:
        self._changes, self._call, self._others = changes, call, others
        others.append(self)

    def _tell(self, scene: _native.Scene) -> None:
        if (text := self._changes.take(scene)) is not None:
            revision, label, origin, changes = json.loads(text)
            self._call(ChangeSet(revision, label, origin, tuple(Change(*change) for change in changes)))

    def close(self) -> None:
        """Stops listening."""
        self._others[:] = [other for other in self._others if other is not self]


def value_at(scene: _native.Scene, path: str) -> Any:
    if (text := Editing.get(scene, path)) is None:
        raise KeyError(path)
    return json.loads(text)


@final
class Transaction:
    """Edits that take effect together when their `with` block ends, or not at all if that raises or they are not valid.

    `edit[path]` reads a field or an item, assigning to it sets one, and `del` removes an item or resets a field.
    """

    def __init__(self, scene: _native.Scene, label: str, after: Callable[[], None]) -> None:
        self._scene, self._label, self._after, self._is_open = scene, label, after, False

    def __enter__(self) -> "Transaction":
        Editing.begin(self._scene, self._label)
        self._is_open = True
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._is_open = False
        Editing.end(self._scene, kind is None)
        self._after()

    def _open(self) -> _native.Scene:
        if not self._is_open:
            raise RuntimeError("a transaction only works inside its `with` block")
        return self._scene

    def __getitem__(self, path: str) -> Any:
        return value_at(self._open(), path)

    def __setitem__(self, path: str, value: object) -> None:
        Editing.set(self._open(), path, to_json(value))

    def __delitem__(self, path: str) -> None:
        Editing.remove(self._open(), path)

    def insert(self, into: str, value: object, index: int | None = None) -> str:
        """Adds an item to a list such as "nodes/cart/children", at an index or else at the end, and returns its path."""
        return Editing.insert(self._open(), into, to_json(value), index)

    def move(self, path: str, into: str, index: int | None = None) -> None:
        """Moves an item to a list."""
        Editing.relocate(self._open(), path, into, index)
