"""Debian and Ubuntu packages: which are installed, and installing the rest."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence

from arena.errors import BadInput


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join(("/usr/games", os.environ.get("PATH", os.defpath))))


def installed_versions(packages: Sequence[str]) -> dict[str, str]:
    """Empty on a system that has no dpkg."""
    if not packages or not shutil.which("dpkg-query"):
        return {}
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status} ${Version}\n", *packages]
    rows = (line.split() for line in subprocess.run(query, capture_output=True, text=True).stdout.splitlines())
    return {row[0]: row[2] for row in rows if row[1] == "installed"}


def missing_packages(packages: Sequence[str]) -> list[str]:
    present = installed_versions(packages)
    return [package for package in packages if package not in present]


def install(packages: Sequence[str], services: Sequence[str]) -> None:
    """The `services` are masked first, or Debian would start them now and at each boot, open to the network."""
    if not shutil.which("apt-get"):
        raise BadInput(f"this system has no apt-get: install its equivalents of {' '.join(packages)}")
    if os.geteuid() and not shutil.which("sudo"):
        raise BadInput(f"this needs root, and there is no sudo: run `apt-get install {' '.join(packages)}` as root")
    as_root = ["sudo"] if os.geteuid() else []
    for service in services if shutil.which("systemctl") else ():
        print(f"Masking {service}, which the arena does not need. `systemctl unmask` undoes that.", file=sys.stderr)
        if subprocess.run([*as_root, "systemctl", "--quiet", "mask", service], stdout=2).returncode:
            raise BadInput(f"systemctl could not mask {service}, so nothing was installed")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=2)  # one unreachable source need not stop the install
    if subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], stdout=2).returncode:
        raise BadInput(f"apt-get could not install {' '.join(packages)}")
