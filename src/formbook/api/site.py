"""The public function that publishes a site."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from typing import Any

from formbook.data.output_files import guarded
from formbook.data.readers import Source
from formbook.forecasts.arguments import several
from formbook.forecasts.spec import ForecastSpec
from formbook.site.gather import edition_of
from formbook.site.publish import Site, write_site


@guarded()
def publish(
    competitions: Source | Sequence[Source],
    out: str | PathLike[str],
    results: Source | Sequence[Source] = (),
    *,
    url: str | None = None,
    folders: str | Sequence[str] = (),
    replace: bool = False,
    credit: str | None = None,
    audit: bool = True,
    decisions: str | PathLike[str] | None = None,
    events: Source | Sequence[Source] = (),
    serve: bool = False,
    **options: Any,
) -> Site:
    """Write each competition into a folder of a static site, beside any that are already there.

    Nothing is replaced unless every competition passes its checks.

    Args:
        competitions: One or more, each as for `forecast`. A pool of teams gets its ratings.
        out: The site's folder.
        results: As for `forecast`.
        url: The site's public address, which previews of links need. Later publishes remember
            it, until it is given as "".
        folders: Each competition's folder in it, in order. By default, its name.
        replace: Replace a different competition that has the same folder.
        credit: Shown on every page and chart, and remembered like `url`. At first, "Formbook".
        audit: Run the ablation and the sensitivity scenarios.
        decisions: A log of your own experiments, to show with the evidence.
        events: Files of goals and red cards, for played matches' chances minute by minute.
        serve: Then show the site to this machine alone, until interrupted.
        options: Those of `forecast`. Each goes to the competitions that it suits.

    Returns:
        The `Site`, with its `path` and its `charts`.

    Example:
        >>> site = fb.publish("asian-cup-2027", "site", sims=1000, audit=False)
        >>> (site.path / "index.html").is_file()
        True
    """
    specs = [ForecastSpec.of(each, results, options) for each in several(competitions)]
    edit = partial(edition_of, audited=audit, decisions=decisions, events=several(events))
    chosen = [folders] if isinstance(folders, str) else folders
    site = write_site(specs, out, chosen, replace, url, credit, edit)
    if serve:
        site.serve()
    return site
