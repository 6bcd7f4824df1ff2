"""Turning SVG into PNG."""

import font_source_sans_pro  # type: ignore[import-untyped]
import resvg_py

_FAMILY = "Source Sans Pro"
_FACES = ("SourceSansPro", "SourceSansProSemibold", "SourceSansProBold")


def png(image: str, zoom: float = 1) -> bytes:
    """resvg leaves out text for which it has no font, and a server may have none at all.

    So one is installed with Formbook. The machine's own serve for letters that it lacks.
    """
    return resvg_py.svg_to_bytes(
        image,
        zoom=zoom,
        font_files=[font_source_sans_pro.font_files_ttf[face] for face in _FACES],
        style_sheet=f"text {{ font-family: '{_FAMILY}' }}",
    )
