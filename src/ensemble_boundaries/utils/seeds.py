"""Derive random streams from a root seed and a path, independently of job order."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seed:
    """A node in a tree of seeds, as in `Seed(7).child("cancer", 3).make_rng()`.

    Attributes
    ----------
    root : int
        Non-negative seed of the whole tree.
    path : tuple of str, default=()
        Names on the path from the root to this node.
    """

    root: int
    path: tuple[str, ...] = ()

    def child(self, *names: object) -> Seed:
        """Derive a seed by appending `names` to the path.

        Parameters
        ----------
        *names : object
            Path components, converted with `str`. Changing one changes every random
            draw below it.

        Returns
        -------
        Seed
        """
        suffix = tuple(str(name) for name in names)
        return Seed(self.root, self.path + suffix)

    def make_rng(self) -> np.random.Generator:
        """Create a generator. Every call starts the same stream."""
        digest = hashlib.sha256(repr(self.path).encode()).digest()
        return np.random.default_rng([self.root, int.from_bytes(digest)])
