import html
import re
import struct
from functools import partial

import pytest
import resvg_py

import formbook as fb
from formbook.site.charts import images


def dimensions(image):
    assert image.startswith(b"\x89PNG\r\n\x1a\n")
    return struct.unpack(">II", image[16:24])


def test_every_page_has_the_tags_of_a_preview_and_their_image_exists(site):
    for page in site.rglob("*.html"):
        head = page.read_text("utf-8").partition("<body")[0]
        tags = dict(re.findall(r'<meta property="og:([a-z:_]+)" content="([^"<>]+)">', head))
        assert {"title", "description", "image", "image:alt"} <= set(tags), page
        assert "twitter:card" in head
        assert (page.parent / html.unescape(tags["image"]).partition("?")[0]).is_file()
    assert {dimensions(path.read_bytes()) for path in site.glob("*/preview.png")} == {(1200, 630)}


def test_words_are_drawn_on_a_machine_with_no_fonts(monkeypatch):
    bare = partial(resvg_py.svg_to_bytes, skip_system_fonts=True)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", bare)
    frame = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" font-family="Arial">'
    drawn = {images.png(f'{frame}<text y="15">{word}</text></svg>') for word in ("", "ø", "ł", "Ж")}
    assert len(drawn) == 4


def test_a_chart_is_saved_as_its_name_says(tmp_path):
    chart = fb.match("Japan", "Qatar").chart()
    assert dimensions(chart.save(tmp_path / "a.PNG").read_bytes())[0] == 1280
    with pytest.raises(fb.FormbookError, match=r"\.svg or \.png"):
        chart.save(tmp_path / "a.jpg")
