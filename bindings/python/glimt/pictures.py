"""Cameras, and what notebooks show."""

import base64
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ._values import numbers, within


@dataclass(frozen=True)
class Camera:
    """A point of view. With a `height` in metres it has no perspective."""

    eye: ArrayLike
    target: ArrayLike = (0, 0, 0)
    up: ArrayLike = (0, 1, 0)
    field_of_view: float = 35.0
    height: float | None = None

    @staticmethod
    def plan(middle: ArrayLike, height: float) -> "Camera":
        """One that looks straight at a point of the plane z = 0."""
        x, y = numbers(middle, "middle", (2,))
        return Camera((x, y, height), (x, y, 0), height=height)

    def _lens(self) -> tuple[list[float], list[float], list[float], float, float | None]:
        eye, target, up = (
            [within(part, name, -1e15, 1e15) for part in numbers(getattr(self, name), name, (3,)).tolist()]
            for name in ("eye", "target", "up")
        )
        height = None if self.height is None else within(self.height, "height", 1e-9, 1e15)
        return eye, target, up, within(self.field_of_view, "field_of_view", 0.01, 170), height


@dataclass(frozen=True, repr=False)
class Animation:
    """A GIF, which a notebook shows."""

    gif: bytes

    def _repr_html_(self) -> str:
        return f'<img alt="An animation" src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'
