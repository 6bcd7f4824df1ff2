"""The audit's part of the evidence page."""

from formbook.site.edition import Edition
from formbook.site.pages.layout import Section


def sections(edition: Edition) -> list[Section]:
    return []
