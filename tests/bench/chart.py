"""Draws the races for docs/performance.md."""

from __future__ import annotations

from pathlib import Path

from matplotlib.figure import Figure
from peers import Race


def draw(races: list[Race], path: Path) -> None:
    ratios = [race.theirs / race.ours for race in races]
    figure = Figure(figsize=(8.5, 0.8 + 0.36 * len(races)), dpi=110, layout="tight")
    axes = figure.subplots()
    axes.barh([race.work for race in races], [ratio - 1 for ratio in ratios], 0.65, left=1, color="#c8734f")
    for row, (ratio, race) in enumerate(zip(ratios, races)):
        axes.text(1.05 * max(ratio, 1), row, f"{ratio:.1f} × {race.peer}", verticalalignment="center")
    axes.set(xscale="log", xlim=(0.6, 4 * max(ratios)), xlabel="Times as fast as the peer")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path)
