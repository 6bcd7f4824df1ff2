"""The public function that lists what there is."""

from formbook.pools.listing import Catalog, list_all


def list() -> Catalog:
    """List the shipped competitions and leagues, the pools that have results, and the models.

    Returns:
        The `Catalog`.

    Example:
        >>> "asian-cup-2027" in fb.list().competitions["name"]
        True
    """
    return list_all()
