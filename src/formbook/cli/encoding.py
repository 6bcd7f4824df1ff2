"""Names with accents reach a command whole, whatever the locale."""

import os
import re
import sys

from formbook.errors import FormbookError

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a byte that it could not decode


def settle_encodings() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    for argument in filter(_UNDECODED.search, sys.argv[1:]):
        if sys.getfilesystemencoding() == "ascii":  # which only a new process can change
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        raise FormbookError(
            f'"{_UNDECODED.sub("?", argument)}" is not in this terminal\'s encoding. '
            "Type it again, or rename the file."
        )
