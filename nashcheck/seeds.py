"""Seeds made from names, so that no result depends on order or on the number of workers."""

import hashlib


def seed_of(*coordinates: object) -> int:
    """A 64-bit seed that depends on the printed form of the coordinates and on nothing else."""
    return int.from_bytes(hashlib.blake2b(repr(coordinates).encode(), digest_size=8).digest())
