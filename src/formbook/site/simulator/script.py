"""The JavaScript modules as one plain script, since a page opened from a file may import none."""

import re
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "assets" / "what-if"

_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


@cache
def joined(entry: Path) -> str:
    """A module after all that it imports. They share one block, so a name used twice fails."""
    texts: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in texts:
            text = path.read_text("utf-8")
            for name in _IMPORT.findall(text):
                add((path.parent / name).resolve())
            texts[path] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", text))

    add(entry)
    return '"use strict";\n{\n' + "\n".join(texts.values()) + "}\n"


def page_script() -> bytes:
    """The worker's script is the body of a function, whose text the page starts it from."""
    worker, page = joined(SOURCES / "simulator" / "worker.js"), joined(SOURCES / "page" / "main.js")
    return f'"use strict";\nfunction formbookSimulator() {{\n{worker}}}\n{page}'.encode()
