"""An experiment's charts, as SVG or PNG."""

from functools import partial

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from modelsvc.drawing import render
from modelsvc.errors import check_choice
from modelsvc.experiments.results import MAIN_SCORE, LearningCurve, Result, chart_names

# More curves than this cannot be told apart, so the best are drawn.
MAX_CURVES = 10
_STYLES = ("solid", "dashed", "dashdot", "dotted")


def chart(result: Result, name: str, file_format: str) -> bytes:
    check_choice("The chart", name, chart_names(result))
    return render(partial(_draw, result, name), file_format)


def _draw(result: Result, name: str, figure: Figure, axes: Axes) -> None:
    if name == "learning-curve" and result["learning_curve"]:
        _learning_curve(figure, axes, result["learning_curve"])
    else:
        _precision_recall(figure, axes, result)


def _precision_recall(figure: Figure, axes: Axes, result: Result) -> None:
    task = result["plan"]["task"]
    rows = sorted(result["rows"], key=lambda row: -row["scores"][MAIN_SCORE[task]]["value"])[:MAX_CURVES]
    for index, row in enumerate(rows):
        colour, style = colormaps["tab10"](index), _STYLES[index % len(_STYLES)]
        axes.plot(
            row["curve"]["recall"],
            row["curve"]["precision"],
            color=colour,
            linestyle=style,
            label=row["label"],
        )
    title = "Inner boundaries" if task == "segmenter" else "Proposed codes, from the surest down"
    if len(rows) < len(result["rows"]):
        title += f" (best {len(rows)} of {len(result['rows'])} rows)"
    axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    figure.legend(loc="outside lower center", frameon=False, fontsize="small")
    figure.set_size_inches(7, 4.4 + 0.2 * len(rows))


def _learning_curve(figure: Figure, axes: Axes, curve: LearningCurve) -> None:
    sessions = [point["sessions"] for point in curve["points"]]
    scores = [point["score"] for point in curve["points"]]
    axes.plot(sessions, [score["value"] for score in scores], marker="o")
    bounds = [(s["low"], s["high"]) for s in scores if s["low"] is not None and s["high"] is not None]
    if bounds:
        axes.fill_between(
            sessions, [b[0] for b in bounds], [b[1] for b in bounds], alpha=0.2, label="95% interval"
        )
        axes.legend(loc="lower right", frameon=False)
    axes.set_title(curve["label"])
    axes.set(xlabel="Sessions trained on", ylabel=curve["measure"], xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.set_size_inches(7, 4.2)
