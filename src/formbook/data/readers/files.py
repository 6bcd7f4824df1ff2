"""Read a file's bytes within the size limit, and decode them to text."""

import io
import math
import os
from pathlib import Path

from formbook.data.home import expanded
from formbook.data.output_files import note_input
from formbook.data.readers.limits import check_worksheet
from formbook.data.readers.sheet import WrongFile
from formbook.errors import FormbookError, did_you_mean

SIZE_LIMIT = 200_000_000  # bytes; every men's international ever played takes 4 million

SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".xlsx", ".xls", ".ods", ".gz", ".html", ".htm"}

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NAME_IT = (
    "Give --encoding cp1250 (Central European), cp1251 (Cyrillic), cp1252 (Western), "
    "cp1253 (Greek) or cp1254 (Turkish)."
)
_ZIP, _OLD_EXCEL, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"


def files_in(source: object) -> list[Path] | None:
    """The files in and below a folder that may hold a table. None if it is not a folder."""
    if not isinstance(source, str | os.PathLike):
        return None
    folder = os.path.expanduser(source)  # noqa: PTH111 - Path's raises on an unknown user
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's takes "" for the working folder
        return None
    return sorted(
        path
        for path in Path(folder).rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def is_file(name: str | os.PathLike[str]) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 - Path's raises on a name that no file can have


def read_bytes(name: str, limit: int | None = None) -> bytes:
    """The content of a file or a pipe, up to the size limit."""
    path, limit = expanded(name), limit or SIZE_LIMIT
    if "\0" in name:
        raise FormbookError(f"{name!r}: no such file.")
    note_input(path)
    try:
        with path.open("rb") as file:
            _check_size(name, path.stat().st_size, limit)
            data = file.read(limit + 1)
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise FormbookError(f"{name}: no such file.{did_you_mean(path.name, neighbours)}") from None
    except OSError as error:
        raise FormbookError(f"{path}: cannot be read ({error.strerror}).") from None
    if data.startswith(_GZIP):
        data = _unzipped(name, data, limit)
    _check_size(name, len(data), limit)
    if data.startswith(_ZIP):
        _check_workbook(name, data, limit)
    return data


def is_workbook(data: bytes) -> bool:
    """Whether the bytes open as those of an xlsx, ods or xls file do."""
    return data.startswith((_ZIP, _OLD_EXCEL))


def decode(name: str, data: bytes, encoding: str | None = None) -> str:
    """The text of a file, with plain line feeds."""
    try:
        text = data.decode(encoding).lstrip("\ufeff") if encoding else _detected(name, data)
    except FormbookError:
        raise
    except UnicodeError:
        raise FormbookError(f"{name}: not {encoding} text. Give another --encoding.") from None
    except (LookupError, ValueError):
        raise FormbookError(f"--encoding: {encoding!r} is not an encoding. {_NAME_IT}") from None
    if "\0" in text:
        raise _not_text(name)
    if not text or text.isspace():
        raise WrongFile(f"{name}: the file is empty.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _detected(name: str, data: bytes) -> str:
    from charset_normalizer import from_bytes

    # A few names are too little for statistics, which take short UTF-8 for a code page and most
    # Western files for Windows-1250. A one-byte sample leaves the choice to what decodes.
    best = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        raise _not_text(name)
    return str(best)


def _not_text(name: str) -> WrongFile:
    return WrongFile(
        f"{name}: not text in a known encoding. Give --encoding, or save it as CSV (UTF-8) or xlsx."
    )


def _unzipped(name: str, data: bytes, limit: int) -> bytes:
    import gzip
    import zlib

    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise FormbookError(f"{name}: this gzip file is damaged or cut short.") from None


def _check_workbook(name: str, data: bytes, limit: int) -> None:
    import zipfile
    import zlib

    try:
        book = zipfile.ZipFile(io.BytesIO(data))
        _check_size(name, sum(part.file_size for part in book.infolist()), limit)
        for part in book.infolist():
            if "worksheets/" in part.filename:
                check_worksheet(name, book.read(part))
    except FormbookError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise unopenable(name) from None


def unopenable(name: str) -> WrongFile:
    return WrongFile(f"{name}: not a workbook that can be opened. Save it as CSV (UTF-8) or xlsx.")


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise FormbookError(
            f"{name}: holds more than the limit of {limit // 10**6} MB. Split it into parts."
        )
