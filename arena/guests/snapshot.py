"""Copies a user's files at launch, so that editing them later cannot change a run."""

import ast
import hashlib
import os
import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path

from arena.errors import BadInput
from arena.plan import Source

MOST_BYTES = 2**30
MOST_FILES = 5000
ENTRY_MODULES = ("pilot", "eye", "__init__")
OUR_PACKAGES = ("arena", "actors", "eye", "pilot")
NOT_INPUTS = ({"run.json", ".lock"}, {"tune.json", ".lock"}, {"pyvenv.cfg"})
"""A folder that holds one of these sets of files is the arena's output or a virtual environment."""
PROGRAM_STARTS = (b"#!", b"\x7fELF")

Files = dict[str, bytes]


def fingerprint(files: Files) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(repr((name, len(files[name]))).encode())
        digest.update(files[name])
    return digest.hexdigest()[:16]


def read_files(root: Path, paths: list[Path]) -> Files:
    try:
        if sum(path.stat().st_size for path in paths) > MOST_BYTES:
            raise BadInput(f"{root} holds more than {MOST_BYTES:,} bytes")
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from None


def files_under(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        if any(markers.issubset(names) for markers in NOT_INPUTS) and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        found += [Path(parent, name) for name in names if not name.startswith(".") and Path(parent, name).is_file()]
        if len(found) > MOST_FILES:
            raise BadInput(f"{folder} holds more than {MOST_FILES:,} files")
    return found


class Inputs:
    """The files of a run by their place in its `inputs` folder, where each copy lies under its own hash."""

    def __init__(self) -> None:
        self.files: Files = {}

    def add(self, files: Files) -> str:
        key = fingerprint(files)
        self.files |= {f"{key}/{name}": content for name, content in files.items()}
        return key

    def add_file(self, path: Path, name: str) -> Source:
        return Source(path=f"{self.add({name: read_files(path.parent, [path])[path.name]})}/{name}")

    def add_class(self, text: str, base: Path) -> tuple[Source, str]:
        """Takes `file.py:Class`, `folder:Class`, `folder:module.Class` or `module:Class`. Also returns its hash."""
        where, _, name = (part.strip() for part in text.rpartition(":"))
        if not all(part.isidentifier() for part in name.split(".")):
            raise BadInput(f"{name!r} is not the name of a class")
        path = base / Path(where).expanduser()
        if path.is_dir():
            module, _, name = name.rpartition(".")
            module = module or _entry_module(path)
            # The copy keeps the folder's name, since a package's modules import one another by it.
            package = path.resolve().name if path.resolve().name.isidentifier() else "folder"
            key = self.add({f"{package}/{file}": data for file, data in read_files(path, files_under(path)).items()})
            return Source(name, module, f"{key}/{package}"), key
        if path.is_file():
            module = path.stem.replace(".", "_")
            files = read_files(path.parent, _with_its_imports(path, path.parent))
            files[f"{module}.py"] = files.pop(path.name)
            key = self.add(files)
            return Source(name, module, key), key
        if all(part.isidentifier() for part in where.split(".")) and not where.endswith(".py"):
            return self._add_module(where, name, base)
        raise BadInput(f"there is no file or folder {path}")

    def _add_module(self, module: str, name: str, base: Path) -> tuple[Source, str]:
        top = module.partition(".")[0]
        near = None if top in OUR_PACKAGES and top != module else PathFinder.find_spec(top, [str(base)])
        candidates = [near, *(finder.find_spec(top, None) for finder in sys.meta_path)]
        # As in Python, a folder without `__init__.py` yields to any module of its name.
        found = min(filter(None, candidates), key=lambda spec: spec.origin is None, default=None)
        places = found and (list(found.submodule_search_locations or ()) or [found.origin or ""])
        if not places or not places[0] or not Path(places[0]).exists():
            raise BadInput(f"there is no module {top} in {base} or among the installed packages")
        path = Path(places[0])
        installed = any(path.is_relative_to(sysconfig.get_path(kind)) for kind in ("purelib", "platlib", "stdlib"))
        if installed or path == Path(__file__).parents[2] / top:
            sources = [file for file in files_under(path) if file.suffix == ".py"] if path.is_dir() else [path]
            return Source(name, module), fingerprint(read_files(path.parent, sources))
        key = self.add(read_files(path.parent, _with_its_imports(path, path.parent)))
        return Source(name, module, key), key


def _entry_module(folder: Path) -> str:
    for module in ENTRY_MODULES:
        if (folder / f"{module}.py").is_file():
            return module
    raise BadInput(f"{folder} has no pilot.py, eye.py or __init__.py: name the module, as in FOLDER:module.Class")


def _with_its_imports(start: Path, root: Path) -> list[Path]:
    """A file or package, and each module or package beside it that it imports, however indirectly."""
    found: dict[Path, None] = {}
    waiting, met = [start], {start}
    while waiting:
        path = waiting.pop()
        for file in files_under(path) if path.is_dir() else [path]:
            found[file] = None
            names = _imported_names(file) if file.suffix == ".py" or file == start else set()
            endings = ("", ".py", *EXTENSION_SUFFIXES)
            beside = {root / f"{name}{ending}" for name in names - set(OUR_PACKAGES) for ending in endings}
            waiting += [other for other in beside - met if _is_importable(other)]
            met |= beside
    return list(found)


def _is_importable(path: Path) -> bool:
    """A folder of logs that is called `json` is not."""
    return path.is_file() if path.suffix else any(path.rglob("*.py"))


def _imported_names(file: Path) -> set[str]:
    content = read_files(file.parent, [file])[file.name]
    if b"\0" in content:
        raise BadInput(f"{file}: it is not UTF-8 text; save it as UTF-8")
    try:
        tree = ast.parse(content, str(file))
    except SyntaxError as error:
        raise BadInput(f"{file}, line {error.lineno or 1}: {error.msg}") from None
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names.update(alias.name for alias in node.names)
    return {name.partition(".")[0] for name in names}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if content.startswith(PROGRAM_STARTS):
            (folder / name).chmod(0o755)
