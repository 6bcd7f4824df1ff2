"""Putting a site on disk, so that readers only ever find a whole one.

Each competition has a folder, whose manifest lists the files that Formbook wrote. The new folder
is built beside it, takes over every other file, and then changes places with it.
"""

import ctypes
import json
import os
import secrets
import shutil
import sys
import time
from collections.abc import Container, Mapping
from datetime import date
from pathlib import Path

from formbook.data.output_files import refuse_store, reserve
from formbook.errors import FormbookError
from formbook.site.figures import Json
from formbook.site.identity import FORECAST, MANIFEST, MATCHES, Identity
from formbook.site.json_files import encoded

FRONT = "index.html"
GENERATOR = '<meta name="generator" content="Formbook">'
ARCHIVE = "archive"

_DRAFT = ".formbook-draft-"
_ABANDONED = 3600  # seconds

Files = Mapping[str, bytes]


def manifest(files: Files, about: Json) -> bytes:
    """Dated copies are not listed, so that no later publish removes one."""
    listed = sorted(name for name in files if not name.startswith(f"{ARCHIVE}/"))
    return encoded({"generator": "Formbook", **about, "files": [*listed, MANIFEST]})


class Earlier:
    """What earlier publishes have left in a competition's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._manifest = folder, _manifest(folder)
        self.archive = [f"{ARCHIVE}/{path.name}" for path in (folder / ARCHIVE).glob("*.json")]
        self.retired: dict[str, str] = self._manifest.get("retired", {})

    def missing_from(self, made: Container[str]) -> dict[str, str]:
        """Formbook's files that are not made again, each with the day it was last published."""
        gone = (n for n in self._manifest.get("files", ()) if n not in made and n != MANIFEST)
        held = [name for name in gone if self._holds(name)]
        latest = self._published() if held else ""
        return {name: self.retired.get(name, latest) for name in held}

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def _holds(self, name: str) -> bool:
        """A manifest may have been edited, and must not lead out of its folder."""
        path = self._folder.resolve() / name
        inside = not Path(name).is_absolute() and path.resolve() == path
        return inside and path.is_file()

    def _published(self) -> str:
        try:
            state = json.loads(self.read("data/live_state.json"))
            return date.fromisoformat(state["last_updated"]).isoformat()
        except (OSError, ValueError, LookupError, TypeError):
            return date.fromtimestamp((self._folder / MANIFEST).stat().st_mtime).isoformat()


class Destination:
    def __init__(self, path: Path) -> None:
        self.path = path
        refuse_store(path)
        if path.exists() and not path.is_dir():
            raise FormbookError(f"--out {path} is a file. Name a folder.")
        front = path / FRONT
        self.front = front.read_bytes() if front.is_file() else b""
        if os.path.lexists(front) and GENERATOR.encode() not in self.front:
            raise _in_the_way(front)
        for aside in path.glob(".*.formbook-aside"):
            if not (folder := path / aside.name[1:].rpartition(".")[0]).exists():
                aside.rename(folder)

    def cards(self) -> dict[str, Json]:
        """What the front page says of each competition that is here, by its folder."""
        found = {
            path.parent.name: _manifest(path.parent) for path in self.path.glob(f"[!.]*/{MANIFEST}")
        }
        return {name: each["card"] for name, each in found.items() if each}

    def refuse_another(self, name: str, files: Files) -> None:
        """Stop if a folder holds a different competition from the one in `files`."""
        folder = self.path / name
        if not _manifest(folder):
            return
        paths = {key: folder / key for key in (FORECAST, MATCHES, MANIFEST)}
        try:
            held = Identity.of({key: p.read_bytes() for key, p in paths.items() if p.exists()})
        except (ValueError, LookupError, TypeError):
            raise FormbookError(
                f"{folder}: its data files are missing or damaged, so it may hold a different "
                "competition. Give --replace to replace it, or --folder NAME to publish beside it."
            ) from None
        if difference := held.difference(Identity.of(files)):
            raise FormbookError(
                f'{folder} already holds a different competition: "{held.title}", with '
                f"{difference}. Give --folder NAME to publish beside it, or --replace."
            )

    def replace(self, folders: Mapping[str, Files], front: bytes) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for draft in self.path.glob(f"{_DRAFT}*"):
            if draft.stat().st_mtime < time.time() - _ABANDONED:
                shutil.rmtree(draft, ignore_errors=True)
        # Not from tempfile, whose private permissions the site would inherit on Windows.
        (drafts := self.path / f"{_DRAFT}{secrets.token_hex(8)}").mkdir()
        try:
            for name, files in folders.items():
                _draft(drafts / name, self.path / name, files)
            (drafts / FRONT).write_bytes(front)
            for name in folders:
                _exchange(drafts / name, (self.path / name).resolve())
            (drafts / FRONT).replace(self.path / FRONT)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def _manifest(folder: Path) -> Json:
    try:
        found = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) and found.get("generator") == "Formbook" else {}


def _draft(draft: Path, live: Path, files: Files) -> None:
    ours = {live / name for name in _manifest(live).get("files", ())}

    reserve(*ours)

    def written(folder: str, names: list[str]) -> list[str]:
        paths = [Path(folder, name) for name in names]
        for path in set(paths) - ours:
            refuse_store(path)  # a copy would lose whatever is stored meanwhile
        return [path.name for path in paths if path in ours and not path.is_dir()]

    if live.is_dir():
        shutil.copytree(live, draft, symlinks=True, ignore=written)
    elif os.path.lexists(live):
        raise _in_the_way(live)
    for folder in sorted({parent for name in files for parent in Path(name).parents}):
        if (draft / folder).is_symlink() or (draft / folder).is_file():
            raise _in_the_way(live / folder)
        (draft / folder).mkdir(exist_ok=True)
    for name, content in files.items():
        try:
            with (draft / name).open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not name.startswith(f"{ARCHIVE}/"):  # named by its contents, so already there
                raise _in_the_way(live / name) from None


def _exchange(draft: Path, live: Path) -> None:
    """In one step where the system can. Elsewhere in two, which the next publish completes."""
    if not live.exists():
        draft.rename(live)
    elif not _exchanged_at_once(os.fsencode(draft), os.fsencode(live)):
        aside = live.with_name(f".{live.name}.formbook-aside")
        shutil.rmtree(aside, ignore_errors=True)
        live.rename(aside)
        try:
            draft.rename(live)
        finally:
            aside.rename(draft if live.exists() else live)


def _exchanged_at_once(first: bytes, second: bytes) -> bool:
    here, exchange = -100, 2  # AT_FDCWD, and RENAME_EXCHANGE or RENAME_SWAP
    if sys.platform == "darwin":
        return ctypes.CDLL(None).renamex_np(first, second, exchange) == 0
    call = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(call and call(here, first, here, second, exchange) == 0)


def _in_the_way(path: Path) -> FormbookError:
    return FormbookError(
        f"{path} is in the way, and Formbook did not write it. Move it, or choose another --out."
    )
