"""Lines and polygons from arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._values import numbers, to_json


def _finite(given: ArrayLike, name: str, *shape: int | None) -> NDArray[np.float64]:
    array = numbers(given, name, shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


class Layer:
    """Shapes in the x and y of a node, each over those before it. They are drawn, but neither saved nor undone.

    `stroke` is any of the fields of a stroke in a file, such as `color="#ff8000"`, `width=2` and `dashes=[4, 2]`.
    """

    def __init__(self, scene: _native.Scene, node: str) -> None:
        self._scene, self._node = scene, node

    def add_line(self, points: ArrayLike, *, closed: bool = False, **stroke: object) -> None:
        """A line through points of the shape (n, 2). A NaN leaves a gap, as in a plot."""
        self._scene.add_shape(
            self._node, [numbers(points, "points", (None, 2))], to_json({"closed": closed, "stroke": stroke})
        )

    def add_polygon(self, points: ArrayLike, fill: str, *, holes: Iterable[ArrayLike] = (), **stroke: object) -> None:
        """A polygon that is filled with a colour, and outlined if there is any stroke."""
        style = {"closed": True, "fill": {"color": fill}} | ({"stroke": stroke} if stroke else {})
        self._scene.add_shape(
            self._node, [_finite(path, "points", None, 2) for path in (points, *holes)], to_json(style)
        )

    def add_segments(self, ends: ArrayLike, **stroke: object) -> None:
        """Lines of two points each, of the shape (n, 2, 2). This is the way to draw millions."""
        self._scene.add_segments(self._node, _finite(ends, "ends", None, 2, 2), to_json({"stroke": stroke}))

    def clear(self) -> None:
        """Removes all that was added."""
        self._scene.clear_layer(self._node)
