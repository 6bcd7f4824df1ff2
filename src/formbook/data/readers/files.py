"""From a path to bytes, and from bytes to text."""

from pathlib import Path

from formbook.data.readers.sheet import WrongFile
from formbook.errors import FormbookError, did_you_mean

SIZE_LIMIT = 200_000_000  # bytes; every men's international ever played takes 4 million

_SUFFIXES = {".csv", ".tsv", ".txt", ".json", ".xlsx", ".xls", ".ods"}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1250"]


def files_in(folder: Path) -> list[Path]:
    """The files in and below a folder that may hold a table, less hidden and lock files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def read_bytes(path: Path) -> bytes:
    """The content of a file or a pipe, up to the size limit."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > SIZE_LIMIT
            data = b"" if too_large else file.read(SIZE_LIMIT + 1)
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*"))
        raise FormbookError(f"{path}: no such file.{did_you_mean(path.name, neighbours)}") from None
    except OSError as error:
        raise FormbookError(f"{path}: cannot be read ({error.strerror}).") from None
    if too_large or len(data) > SIZE_LIMIT:
        raise FormbookError(
            f"{path}: larger than the limit of {SIZE_LIMIT // 10**6} MB. Split it into parts."
        )
    return data


def decode(name: str, data: bytes) -> str:
    """The text of a file, with plain line feeds."""
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    text = str(best)
    if best is None or "\0" in text:
        raise WrongFile(f"{name}: not a text file. Save it as CSV (UTF-8) or xlsx.")
    if not text or text.isspace():
        raise WrongFile(f"{name}: the file is empty.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
