"""Scenes and effects that run."""

import json
import operator
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import Editing
from ._values import numbers, to_json, within
from .editing import ChangeSet, Listener, Transaction, value_at
from .layers import Layer
from .pictures import Animation, Camera

_SIZE = (640, 360)
_WIDTHS = {"velocity": (3,), "color": (4,)} | dict.fromkeys(
    ["scale", "mass", "angle", "frame", "spin", "age", "lifetime"], ()
)


def _size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (int(within(operator.index(side), "a side", 1, 8192)) for side in size)
    return width, height


def _texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Scene:
    """A scene, or one effect by itself. It serves one thread at a time.

    `source` is the data that its file would have, or the path of a Glimt or SPARK file, a model or a drawing. Files that data names
    are in `folder`. Where a method takes a `node`, that is its name or its path, and may be left out if there is just one effect.
    A `group` is a name or an index.
    """

    def __init__(
        self,
        source: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        folder: str | os.PathLike[str] = ".",
    ) -> None:
        if source is None or isinstance(source, Mapping):
            text = to_json({"nodes": []} if source is None else source)
            self._start(_native.Scene.of_value(text, os.path.abspath(folder), seed, threads))
        else:
            self._start(_native.Scene.open(os.path.abspath(source), seed, threads))

    def _start(self, scene: _native.Scene) -> None:
        self._scene, self._studio = scene, _native.Studio()
        self._listeners: list[Listener] = []
        for warning in scene.warnings():
            warnings.warn(warning, stacklevel=3)

    @classmethod
    def example(cls, name: str, *, seed: int = 0, threads: int | None = None) -> "Scene":
        """One of `glimt.EXAMPLES`."""
        if name not in _native.EXAMPLES:
            raise ValueError(f"there is no example {name!r}; there are {', '.join(_native.EXAMPLES)}")
        scene = cls.__new__(cls)
        scene._start(_native.Scene.example(name, seed, threads))
        return scene

    @property
    def time(self) -> float:
        """The seconds that have passed."""
        return self._scene.time()

    @property
    def state_hash(self) -> str:
        """A digest of every particle, which is the same on every machine for the same seed and calls."""
        return self._scene.state_hash()

    @property
    def problems(self) -> list[str]:
        """Why it is not running as its data says, such as a file that an edit has named and that is missing."""
        return self._scene.problems()

    @property
    def events(self) -> list[dict[str, Any]]:
        """The births, contacts and deaths of the last step, in groups that list those `events`."""
        events: list[dict[str, Any]] = json.loads(self._scene.events())
        return events

    def step(self, count: int = 1) -> None:
        """Takes whole steps of every effect. Other threads run meanwhile, and Ctrl-C stops it between two."""
        self._scene.step(count)

    def advance(self, seconds: float) -> None:
        """Lets time pass. Effects take fixed steps, so how it is divided up changes no result."""
        self._scene.advance(within(seconds, "seconds", 0, 1e9))

    def seek(self, seconds: float) -> None:
        """Goes to a time, forwards or back, with the particles of a fresh run. Those that were added are gone."""
        self._scene.seek(within(seconds, "seconds", 0, 3600))

    def restart(self) -> None:
        """Starts again, with the same random draws."""
        self._scene.restart()

    def set_parameter(self, name: str, value: object, *, node: str | None = None) -> None:
        """Gives a parameter a value until its effect is next edited. It compiles nothing, so it suits every frame."""
        self._scene.set_parameter(node, name, to_json(value))

    def set_pose(
        self,
        node: str,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Moves a node without a transaction. The rotation is a quaternion as x, y, z and w."""
        place = None if position is None else numbers(position, "position", (3,)).tolist()
        turn = None if rotation is None else numbers(rotation, "rotation", (4,)).tolist()
        size = None if scale is None else np.broadcast_to(numbers(scale, "scale", (), (3,)), 3).tolist()
        self._scene.set_pose(node, place, turn, size)

    def particles(
        self, group: str | int = 0, *, node: str | None = None, columns: str | Iterable[str] | None = None
    ) -> dict[str, NDArray[Any]]:
        """Copies of the columns of a group, with a row for each particle in rising order of id.

        They are id, position, velocity, color (sRGB from 0 to 1), age, scale, mass, angle, frame and spin. `columns` picks some, and can
        name attributes too.
        """
        names = ["id", "position", *_native.COLUMNS] if columns is None else _texts(columns)
        found = zip(names, self._scene.columns(node, str(group), names), strict=True)
        return {name: flat if each == 1 else flat.reshape(-1, each) for name, (flat, each) in found}

    def add_particles(
        self,
        position: ArrayLike,
        *,
        group: str | int = 0,
        node: str | None = None,
        id: ArrayLike | None = None,
        **columns: ArrayLike,
    ) -> None:
        """Adds particles at positions of the shape (n, 3), with any of the other columns or `lifetime`.

        One value stands for all. Without ids they are numbered on from the last.
        """
        given = {"position": numbers(position, "position", (None, 3), dtype=np.float32)}
        count = len(given["position"])
        for name, column in columns.items():
            if name not in _WIDTHS:
                raise TypeError(f"there is no column {name!r}; there are {', '.join(_WIDTHS)}")
            shape = (count, *_WIDTHS[name])
            given[name] = np.ascontiguousarray(
                np.broadcast_to(numbers(column, name, shape, shape[1:], dtype=np.float32), shape)
            )
        ids = [] if id is None else numbers(id, "id", (count,), dtype=np.uint64).tolist()
        self._scene.add_particles(node, str(group), given, ids)

    def layer(self, node: str) -> Layer:
        """A node's own layer of lines and polygons."""
        return Layer(self._scene, node)

    def __getitem__(self, path: str) -> Any:
        """A copy of the data at a path such as "groups/sparks/radius", or of all of it for ""."""
        return value_at(self._scene, path)

    def __setitem__(self, path: str, value: object) -> None:
        """Sets one field in a transaction of its own. Live particles survive it."""
        with self.edit(f"Set {path}") as edit:
            edit[path] = value

    def edit(self, label: str = "Edit") -> Transaction:
        """A transaction, for a `with` block."""
        return Transaction(self._scene, label, self._tell_listeners)

    def _tell_listeners(self) -> None:
        for listener in list(self._listeners):
            listener._tell(self._scene)

    def _travel(self, is_back: bool) -> str | None:
        label = Editing.travel(self._scene, is_back)
        self._tell_listeners()
        return label

    def undo(self) -> str | None:
        """Takes back the last transaction, and returns its label if there is one."""
        return self._travel(True)

    def redo(self) -> str | None:
        """Makes the one that was last undone again."""
        return self._travel(False)

    def listen(
        self,
        call: Callable[[ChangeSet], object],
        *,
        under: str = "",
        kind: str | Iterable[str] = (),
        field: str | Iterable[str] = (),
    ) -> Listener:
        """Calls a function after each commit that changes anything under a path, of some kinds of item, or in some fields."""
        return Listener(Editing.subscribe(self._scene, under, _texts(kind), _texts(field)), call, self._listeners)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes its data, with all its effects, as one new JSON file. That has none of the comments of any earlier one."""
        if os.path.lexists(path):
            raise FileExistsError(f"{os.fspath(path)} already exists; choose another name, or delete it first")
        self._scene.write(path)

    def _warn(self) -> None:
        for warning in self._studio.take_warnings():
            warnings.warn(warning, stacklevel=3)

    def render(
        self, size: tuple[int, int] = _SIZE, camera: Camera | None = None, *, transparent: bool = False
    ) -> NDArray[np.uint8]:
        """A picture of it as it is, of the shape (height, width, 4), in sRGB with straight opacity.

        Without a camera it has the scene's own, or one that frames it.
        """
        pixels = self._studio.pixels(self._scene, _size(size), camera._lens() if camera else None, transparent)
        self._warn()
        return pixels.reshape(size[1], size[0], 4)

    def render_to(
        self,
        path: str | os.PathLike[str],
        size: tuple[int, int] = _SIZE,
        camera: Camera | None = None,
        *,
        duration: float | None = None,
        fps: float = 30.0,
        transparent: bool = False,
    ) -> None:
        """Writes a .png of it as it is. With a `duration` it plays on, into a .gif, .mp4, .webm or a pattern like frame_%04d.png."""
        name, lens = os.fspath(path), camera._lens() if camera else None
        if duration is not None:
            timing = within(duration, "duration", 0.001, 3600), within(fps, "fps", 0.1, 1000)
            self._studio.film(self._scene, name, _size(size), lens, (transparent, *timing))
        elif name.lower().endswith(".png"):
            self._studio.png(self._scene, _size(size), lens, transparent, name)
        else:
            raise ValueError("one picture must end in .png, and an animation needs a duration")
        self._warn()

    def animate(
        self, duration: float, size: tuple[int, int] = _SIZE, camera: Camera | None = None, *, fps: float = 25.0
    ) -> Animation:
        """Plays on for some seconds, and returns what a notebook shows as an animation."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "animation.gif")
            self.render_to(path, size, camera, duration=duration, fps=fps)
            return Animation(path.read_bytes())

    def _repr_png_(self) -> bytes:
        return self._studio.png(self._scene, _SIZE, None, False, None)
