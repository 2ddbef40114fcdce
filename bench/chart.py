"""Draw the README's chart: python bench/chart.py REPORT.json docs/speed.svg"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

BARS = {
    "skip-gram": "Skip-gram",
    "CBOW": "CBOW",
    "skip-gram hs": "Skip-gram, hierarchical softmax",
    "CBOW hs": "CBOW, hierarchical softmax",
    "doc2vec DBOW, whole documents": "doc2vec DBOW",
    "doc2vec DM, whole documents": "doc2vec DM",
}


def draw(report):
    rows = [report[name] for name in BARS]
    if any(row["peer"] is None for row in rows):
        sys.exit("the report has no figures of gensim's: run the benchmarks with --peer-python")
    figure = Figure(figsize=(7.5, 3.4), layout="constrained")
    axes = figure.subplots()
    places = range(len(rows))
    ours = axes.barh([p - 0.2 for p in places], [r["ours"] for r in rows], 0.4, label="fastw2v")
    axes.barh(
        [p + 0.2 for p in places], [r["peer"] for r in rows], 0.4, label="gensim", color="0.6"
    )
    axes.bar_label(ours, [f"{row['ratio']:.1f}x" for row in rows], padding=4)
    axes.set_yticks(places, BARS.values())
    axes.set_xlabel("million words a second")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    return figure


if __name__ == "__main__":
    source, target = sys.argv[1:]
    draw(json.loads(Path(source).read_text())).savefig(target)
