"""The base class that validates a TOML file's sections, and words their errors."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from formbook.data.toml_files import place_of
from formbook.errors import FormbookError, did_you_mean

Name = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        str_strip_whitespace=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                keys = f" The keys here are {', '.join(cls.model_fields) or 'none'}."
                raise ValueError(
                    f'unknown key "{key}".{did_you_mean(key, cls.model_fields) or keys}'
                )
        return given

    @classmethod
    def check(cls, keys: object, where: str) -> Self:
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            raise FormbookError(f"{where}{_explain(error.errors()[0])}") from None


def _explain(fault: Any) -> str:
    keys = tuple(part for part in fault["loc"] if "[" not in str(part))
    if fault["type"] == "missing":
        problem = "this key is missing. Add it."
    elif fault["type"] == "too_long":
        found, most = len(fault["input"]), fault["ctx"]["max_length"]
        problem = f"found {found:,} entries, but it may have at most {most:,}."
    elif fault["type"] == "model_type":
        problem = f"found {fault['input']!r:.60}, but it should be a table of keys."
    elif fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    else:
        wanted = fault["msg"].replace("Input", "it").replace("valid tuple", "list in [brackets]")
        problem = f"found {fault['input']!r:.60}, but {wanted[0].lower()}{wanted[1:]}."
    return f"{place_of(keys)}: {problem}"
