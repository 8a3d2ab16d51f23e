"""Drawing charts with matplotlib, in colours that colour-blind readers can tell apart."""

import io
import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.present.blocks import Bars, Heat, Lines, Picture, briefly
from analysis.present.canvas import Canvas, fonts_for, our_style
from sim import VERSION

# Okabe and Ito's palette; hatching and dashes take over where it runs out.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#999999", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
_DASHES = ("-", "--", "-.", ":")
_STALLED = "#6e6e6e"
_WIDTH, _NARROW, _LABEL, _MOST_NUMBERED = 8.0, 4.2, 46, 14


def plain(text: object, width: int = 0) -> str:
    """Users' text as text: matplotlib would read what lies between two $ as mathematics."""
    lines = textwrap.wrap(str(text), width) if width else [str(text)]
    if len(lines) > 4:  # labels that begin alike differ at their ends
        lines = [*lines[:2], "...", lines[-1]]
    return "\n".join(lines).replace("$", r"\$")


def _fonts(picture: Picture) -> tuple[list[str], str]:
    return fonts_for(f"{picture.title}{picture.chart}")


def undrawable(picture: Picture) -> str:
    """Its letters that no installed font has."""
    return _fonts(picture)[1]


def draw(picture: Picture, ax: Any = None) -> Figure:
    """The caller's own axes keep the caller's style."""
    fonts = _fonts(picture)[0]
    if ax is not None:
        with mpl.rc_context({"font.family": [*mpl.rcParams["font.family"], *fonts]}):
            return _draw(picture, ax, fonts)
    with our_style(fonts):
        return _draw(picture, None, fonts)


def _draw(picture: Picture, ax: Any, fonts: list[str]) -> Figure:
    chart = picture.chart
    if ax is None:
        size = _size(chart)
        if picture.narrow:
            size = _NARROW, size[1] * (0.7 if isinstance(chart, Heat) else 1.25)
        figure = Canvas(figsize=size, layout="constrained")
        figure.fonts = fonts
        figure.suptitle(plain(picture.title, 80), fontweight="bold", fontsize=11.5)
        axes = (
            _panels(figure, len(chart.panels)) if isinstance(chart, Lines) else [figure.subplots()]
        )
    else:
        figure, axes = ax.get_figure(root=True), [ax]
        ax.set_title(plain(picture.title, 70))
    if isinstance(chart, Heat):
        _heat(axes[0], chart, has_a_scale=not picture.narrow)
        return figure
    legend = _bars(axes[0], chart) if isinstance(chart, Bars) else _lines(axes, chart)
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.set_axisbelow(True)
    if len(legend) > 1:
        names = [plain(name, 40) for name in legend]
        columns = max(1, min(len(names), 5, 90 // (max(map(len, names)) + 6)))
        where: dict[str, Any] = (
            {"loc": "outside lower center", "ncols": columns} if ax is None else {}
        )
        (figure if ax is None else ax).legend(
            legend.values(), names, frameon=False, fontsize=9, **where
        )
    return figure


def _size(chart: Bars | Lines | Heat) -> tuple[float, float]:
    if isinstance(chart, Heat):
        longest = min(max(len(label) for label in (*chart.rows, *chart.columns)), 30)
        cell = (
            0.62
            if max(len(chart.rows), len(chart.columns)) <= 8
            else 0.36
            if len(chart.rows) <= _MOST_NUMBERED
            else 0.24
        )
        return max(6.5, 2 + cell * len(chart.columns) + longest / 13), max(
            4, 1.4 + cell * len(chart.rows) + longest / 16
        )
    if isinstance(chart, Lines):
        return _WIDTH, 1.9 + 2.2 * -(-len(chart.panels) // 3)
    lines = max((plain(label, _LABEL).count("\n") + 1 for label in chart.labels), default=1)
    each = max(0.06 + 0.17 * lines, 0 if chart.stacked else 0.1 + 0.13 * len(chart.series))
    return _WIDTH, 1.8 + each * max(len(chart.labels), 2)


def _panels(figure: Figure, count: int) -> list[Any]:
    across = 2 if count == 4 else min(count, 3)
    grid = figure.subplots(-(-count // across), across, squeeze=False).ravel()
    for spare in grid[count:]:
        spare.remove()
    return list(grid[:count])


def _numbers(estimates: Any) -> Any:
    rows = [[(each or {}).get(key) for each in estimates] for key in ("value", "low", "high")]
    value, low, high = np.array(rows, float)
    return value, np.where(np.isnan(low), value, low), np.where(np.isnan(high), value, high)


def _bars(ax: Any, chart: Bars) -> dict[str, Any]:
    rows, legend = np.arange(len(chart.labels)), {}
    left, height = np.zeros(len(rows)), 0.8 if chart.stacked else 0.8 / max(len(chart.series), 1)
    for index, (name, estimates) in enumerate(chart.series.items()):
        value, low, high = _numbers(estimates)
        style = {
            "color": COLOURS[index % 8],
            "hatch": "///" * (index // 8),
            "edgecolor": "white",
            "linewidth": 0.5,
        }
        if chart.stacked:
            legend[name] = ax.barh(rows, np.nan_to_num(value), height, left=left, **style)
            left = left + np.nan_to_num(value)
        else:
            at = rows - 0.4 + height * (index + 0.5)
            legend[name] = ax.barh(at, np.nan_to_num(value), height, **style)
            ax.hlines(at, low, high, color="#222222", linewidth=1.1)
            for each in zip(high, at, value, strict=True) if chart.numbered else ():
                ax.annotate(
                    f"{each[2]:.0%}",
                    each[:2],
                    (3, 0),
                    textcoords="offset points",
                    va="center",
                    fontsize=9,
                )
    ax.set_yticks(rows, [plain(label, _LABEL) for label in chart.labels], fontsize=9)
    ax.set(ylim=(max(len(rows), 1) - 0.4, -0.6), xlabel=plain(chart.unit))
    ax.grid(axis="x", color="#e3e3e3")
    if chart.shares:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    if chart.line is not None:
        ax.axvline(chart.line, color="#222222", linewidth=1, linestyle="--")
    if chart.line == 0.5 or (chart.shares and chart.stacked):
        ax.set_xlim(0, 1)
    if chart.numbered:
        ax.set(xlim=(0, 1.15), xticks=(0, 0.5, 1))
    return legend


def _lines(axes: list[Any], chart: Lines) -> dict[str, Any]:
    panels, legend = list(chart.panels.items()), {}
    if len(axes) < len(panels):  # the caller's one set of axes takes them all
        panels = [
            (
                "",
                {
                    f"{name}: {title}": curve
                    for title, curves in panels
                    for name, curve in curves.items()
                },
            )
        ]
    names = list(dict.fromkeys(name for _, curves in panels for name in curves))
    for ax, (title, curves) in zip(axes, panels, strict=True):
        for name, (xs, estimates) in curves.items():
            index, (value, low, high) = names.index(name), _numbers(estimates)
            counted = all(type(x) is int for x in xs)
            at = list(xs) if counted else list(range(len(xs)))
            colour = COLOURS[index % 7]
            (legend[name],) = ax.plot(
                at,
                value,
                _DASHES[index % 4],
                color=colour,
                marker=("o" if len(at) <= 16 else ""),
                markersize=3.5,
            )
            ax.fill_between(at, low, high, color=colour, alpha=0.2, linewidth=0)
            if counted:
                ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            else:
                ax.set_xticks(at, [plain(x) for x in xs])
        if len(panels) > 1:
            ax.set_title(plain(title, 30), fontsize=10)
        ax.set_xlabel(plain(chart.across))
        ax.grid(color="#e3e3e3")
        ax.set_ylim((-0.02, 1.02) if chart.shares or chart.line else (0, None))
        if chart.shares:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
        if chart.line is not None:
            ax.axhline(chart.line, color="#222222", linewidth=1, linestyle=":")
    for ax in axes[:: 2 if len(axes) == 4 else 3]:
        ax.set_ylabel(plain(chart.unit, 32))
    return legend


def _heat(ax: Any, chart: Heat, has_a_scale: bool) -> None:
    values, stalled = np.array(chart.values, float), np.array(chart.stalled, bool)
    decided = np.ma.masked_array(values, stalled)
    colours = mpl.colormaps["RdBu"].with_extremes(bad=_STALLED)
    image = ax.imshow(decided, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    if has_a_scale:
        shown_as = PercentFormatter(1, 0)
        ax.figure.colorbar(image, ax=ax, label="score (white is fair)", shrink=0.8, format=shown_as)
    if stalled.any():
        note = "Grey: most battles are stalemates, which is no fair fight."
        ax.set_title(f"{ax.get_title()}\n{note}".strip(), fontsize=9)
    upright = max(map(len, chart.columns)) > 5
    for set_ticks, labels, turn in (
        (ax.set_xticks, chart.columns, 90 * upright),
        (ax.set_yticks, chart.rows, 0),
    ):
        short = [each if len(each) <= 30 else each[:16] + "..." + each[-11:] for each in labels]
        shown = list(map(plain, short if len(set(short)) == len(short) else labels))
        set_ticks(range(len(labels)), shown, rotation=turn, fontsize=9)
    ax.set(xlabel=plain(chart.across), ylabel=plain(chart.down))
    if max(values.shape) <= _MOST_NUMBERED:
        for (row, column), value in np.ndenumerate(values):
            text = briefly(value)
            text = f"({text})" if stalled[row, column] else text
            ink = "white" if abs(value - 0.5) > 0.3 or stalled[row, column] else "black"
            ax.text(
                column, row, text, ha="center", va="center", fontsize=8, color=ink, in_layout=False
            )
    if chart.fair_line:
        ax.invert_yaxis()
        if min(values.shape) > 1 and not stalled.all() and decided.min() < 0.5 < decided.max():
            ax.contour(decided, levels=[0.5], colors="black", linewidths=1.6)


def image(picture: Picture, kind: str = "svg") -> bytes:
    """The same picture always gives the same bytes, so a rebuilt report shows only real changes."""
    ours = f"weathergage {VERSION}"
    metadata = (
        {"Software": ours}
        if kind == "png"
        else {"Creator": ours, "Date": None, "Format": None, "Type": None}
    )
    out = io.BytesIO()
    draw(picture).savefig(out, format=kind, dpi=100, metadata=metadata)
    return out.getvalue()
