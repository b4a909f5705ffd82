"""Draw accuracy against speed."""

import matplotlib
from matplotlib.figure import Figure

OURS, PEERS = "#0b6bcb", "#6b7280"


def draw(results, page_count, path):
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for result in results:
        point = (1000 / result.milliseconds, result.f1)
        colour = OURS if result.name == "webseam" else PEERS
        axes.scatter(*point, s=70, color=colour, zorder=2)
        label = f"{result.name}\nF1 {result.f1:.3f}\n{result.milliseconds:.1f} ms"
        axes.annotate(label, point, (9, 0), textcoords="offset points", va="center", color=colour)
    axes.set_title("Main content extraction: accuracy against speed", loc="left")
    axes.set(xlabel="Pages per second of CPU", ylabel="Word F1")
    axes.margins(x=0.25, y=0.3)
    axes.set_xlim(left=0)
    axes.grid(color="#e5e7eb")
    axes.spines[["top", "right"]].set_visible(False)
    credit = f"{page_count:,} pages of WCXB (Murrough Foley, CC BY 4.0)"
    figure.supxlabel(f"{credit}; webseam cross-validated by site", fontsize=8, color=PEERS)
    # No date and fixed ids, so that the file changes only when the figures do.
    with matplotlib.rc_context({"svg.hashsalt": "webseam", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
