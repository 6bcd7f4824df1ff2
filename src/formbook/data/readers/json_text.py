"""Parse untrusted JSON, with limits and clear errors."""

import json
import re
from typing import Any

from formbook.errors import FormbookError

MAX_VALUES = 10_000_000

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class BadJson(FormbookError):
    """The text is not JSON that can be used."""


def parse_json(name: str, text: str) -> Any:
    if sum(map(text.count, ",[{")) > MAX_VALUES:
        raise BadJson(f"{name}: holds more than the limit of {MAX_VALUES:,} values. Split it.")
    try:
        document = json.loads(text)
        if _SURROGATE.search(text):  # half of a pair parses, but no file or table can hold it
            json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise BadJson(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise BadJson(f"{name}: not valid JSON (nested too deeply).") from None
    except UnicodeEncodeError:
        raise BadJson(f"{name}: not valid JSON (an escaped character is cut in half).") from None
    except ValueError:
        raise BadJson(f"{name}: not valid JSON (a number with too many digits).") from None
    return document
