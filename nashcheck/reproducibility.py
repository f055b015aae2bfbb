"""What it takes to repeat a run: its profile, its seeds, and the versions of the code."""

import hashlib
import json
import platform
import subprocess
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import distribution, version
from pathlib import Path


class Profile(StrEnum):
    """How much work a run does."""

    QUICK = "quick"
    FULL = "full"


def seed_of(*coordinates: object) -> int:
    """A 64-bit seed made from the printed form of the arguments alone.

    So a result depends neither on the order of the work nor on the number of workers.
    """
    return int.from_bytes(hashlib.blake2b(repr(coordinates).encode(), digest_size=8).digest())


LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "hypothesis", "clarabel", "pytest")
CHECKOUT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Provenance:
    """The code and the settings that made a result."""

    version: str
    commit: str | None
    python: str
    libraries: dict[str, str]
    seed: int
    profile: Profile


def provenance(seed: int, profile: Profile) -> Provenance:
    """The record of this installation, for a run with this seed and profile."""
    return Provenance(
        version=version("nashcheck"),
        commit=_commit(),
        python=platform.python_version(),
        libraries={name: version(name) for name in LIBRARIES},
        seed=int(seed),
        profile=Profile(profile),
    )


def _commit() -> str | None:
    """nashcheck's commit, if it is known. It ends in "-edited" if a checkout has changes."""
    if not (CHECKOUT / ".git").exists():
        origin = json.loads(distribution("nashcheck").read_text("direct_url.json") or "{}")
        commit: str | None = origin.get("vcs_info", {}).get("commit_id")
        return commit

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(CHECKOUT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        edited = git("status", "--porcelain", "--", ".", ":!reports")
        return git("rev-parse", "HEAD") + ("-edited" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return None
