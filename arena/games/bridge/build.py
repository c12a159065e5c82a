"""Compiles a bridge the first time that it is needed."""

import hashlib
import platform
import subprocess
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from arena.errors import BadInput

SHARED = Path(__file__).parent
FLAGS = ("-O2", "-std=gnu11", "-Wall", "-shared", "-fPIC", "-ftls-model=initial-exec", "-U_FORTIFY_SOURCE")


def cache_folder() -> Path:
    return user_cache_path("witness-arena", ensure_exists=True)


def build_bridge(*sources: Path) -> Path:
    """The library made of a game's C files and the shared ones. It is kept under a hash of all that goes into it."""
    units = [SHARED / "lockstep.c", *sources]
    headers = sorted({header for unit in units for header in unit.parent.glob("*.h")})
    recipe = repr((FLAGS, platform.machine(), platform.libc_ver())).encode()
    fingerprint = hashlib.sha256(recipe + b"".join(path.read_bytes() for path in (*units, *headers)))
    library = cache_folder() / f"bridge-{fingerprint.hexdigest()[:16]}.so"
    if not library.exists():
        with tempfile.TemporaryDirectory(dir=library.parent) as workshop:
            draft = Path(workshop, library.name)
            compiler = subprocess.run(
                ["cc", *FLAGS, f"-I{SHARED}", *units, "-o", draft, "-ldl"], capture_output=True, text=True
            )
            if compiler.returncode:
                raise BadInput(f"the game's bridge does not compile:\n{compiler.stderr}")
            draft.replace(library)
    return library
