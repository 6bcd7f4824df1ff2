"""Put the grid that styles-default.toml earned, and its labels, where `match --explain` finds them.

python experiments/ship_styles.py
"""

import json
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from formbook.data.gather import gather
from formbook.data.matches import PLAYED
from formbook.data.spellings import CATALOG
from formbook.evaluation.experiments.spec import Spec
from formbook.goals.assembly import assemble

HERE = Path(__file__).parent


def main():
    spec = Spec.read(HERE / "styles-default.toml")
    earned = pl.read_csv(HERE / "artefacts" / "styles-default.csv")
    results = gather(spec.results, pool=None).filter(PLAYED, pl.col("date") <= spec.window.end)
    model = assemble(spec.models["candidate"], results)
    grid = model.learn(results).grid()
    assert_frame_equal(grid.to_frame(), earned, abs_tol=1e-6)
    described = {
        "fitted_to": str(max(spec.window.end, model.labels.statistics["date"].max())),
        "labels": grid.origin,
        "styles": dict(grid.labels.sort("team").rows()),
        "cells": [[*row[:2], *(round(figure, 4) for figure in row[2:])] for row in earned.rows()],
    }
    lines = (f"{json.dumps(k)}: {json.dumps(v, ensure_ascii=False)}" for k, v in described.items())
    path = CATALOG / "styles" / "men-international.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
