"""A real-time particle and scene engine."""

from . import _native
from ._native import Error
from .arrays import count_neighbours, gravity, neighbour_pairs
from .editing import Change, ChangeSet, Listener, Transaction
from .layers import Layer
from .pictures import Animation, Camera
from .scene import Scene

__version__: str = _native.VERSION

#: The names that `Scene.example` takes.
EXAMPLES: tuple[str, ...] = tuple(_native.EXAMPLES)

__all__ = [
    "EXAMPLES",
    "Animation",
    "Camera",
    "Change",
    "ChangeSet",
    "Error",
    "Layer",
    "Listener",
    "Scene",
    "Transaction",
    "count_neighbours",
    "gravity",
    "neighbour_pairs",
]
