/** Bars and lines. Each bar has its own label and each line its own dashes, so no colour is needed. */

import * as Plot from "@observablehq/plot";
import type { Bars, Lines, Point } from "../engine/api.ts";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"];
const DASHES = ["none", "7 4", "2 3", "10 3 2 3"];
const [ROW, AXIS, GAP, NARROWEST] = [36, 40, 16, 300];
const [LINE, LETTER] = [14, 7];
export const STYLE = { fontSize: "13px", fontFamily: "inherit" };

function panelWidth(width: number, panels: number): number {
  const across = Math.max(1, Math.min(panels, 2, Math.floor(width / NARROWEST)));
  return Math.floor((width - GAP * (across - 1)) / across);
}

function panel(title: string, width: number, ...parts: Element[]): HTMLElement {
  const box = document.createElement("div");
  box.ariaHidden = "true"; // the picture as a whole has its description
  box.style.width = `${width}px`;
  if (title) box.append(Object.assign(document.createElement("b"), { textContent: title }));
  box.append(...parts);
  return box;
}

function domain(points: (Point | null)[], line: number | null): [number, number] {
  const ends = points.flatMap((each) => [each?.value ?? 0, each?.low ?? 0, each?.high ?? 0]);
  const [low, high] = [Math.min(0, line ?? 0, ...ends), Math.max(0, line ?? 0, ...ends)];
  return [low, high > low ? high : 1];
}

const ticksOf = (shares: boolean) =>
  shares ? (value: number) => `${Number((100 * value).toPrecision(6))}%` : undefined;

export function bars(chart: Bars, whole: number): HTMLElement[] {
  const [only, another] = chart.series;
  const groups = another
    ? chart.labels.map((title, at) => ({
        title,
        rows: chart.series.map(({ name, points }) => ({ name, point: points[at] })),
      }))
    : [{ title: "", rows: chart.labels.map((name, at) => ({ name, point: only?.points[at] })) }];
  const width = panelWidth(whole, groups.length);
  const span = domain(
    chart.series.flatMap((each) => each.points),
    chart.line,
  );
  return groups.map(({ title, rows }, number) => {
    const data = rows.map(({ name, point }, at) => {
      const text = point?.text ?? "never happens";
      return { ...point, at, label: `${text} · ${name.replace(`: ${text}`, "")}` };
    });
    const longest = Math.max(...data.map((each) => each.label.length));
    const wrapped = LINE * Math.floor((longest * LETTER) / (width - 16));
    const figure = Plot.plot({
      width,
      height: rows.length * (ROW + wrapped) + AXIS,
      marginLeft: 12,
      marginRight: 20,
      marginTop: 0,
      marginBottom: AXIS,
      style: STYLE,
      x: {
        domain: span,
        nice: true,
        ticks: Math.floor(width / 90),
        tickFormat: ticksOf(chart.shares),
        label: chart.unit,
        labelAnchor: "center",
        labelArrow: false,
      },
      y: { type: "band", axis: null, padding: 0, domain: data.map((each) => each.at) },
      marks: [
        Plot.barX(data, {
          y: "at",
          x: "value",
          insetTop: 20 + wrapped,
          insetBottom: 2,
          fillOpacity: 0.65,
          fill: COLOURS[number % COLOURS.length],
        }),
        Plot.ruleY(data, { y: "at", x1: "low", x2: "high", dy: 9 + wrapped / 2, strokeWidth: 1.5 }),
        Plot.tickX(data, { y: "at", x: () => chart.line ?? 0, insetTop: 18 + wrapped }),
        Plot.text(data, {
          y: "at",
          text: "label",
          frameAnchor: "left",
          lineAnchor: "bottom",
          dy: wrapped / 2 - 2,
          lineWidth: wrapped ? (width - 16) / LINE : Number.POSITIVE_INFINITY,
        }),
      ],
    });
    return panel(title, width, figure);
  });
}

const strokeOf = (number: number) => ({
  stroke: COLOURS[number % COLOURS.length],
  strokeDasharray: DASHES[number % DASHES.length],
  strokeWidth: 2,
});

function key(name: string, number: number): HTMLElement {
  const entry = Object.assign(document.createElement("span"), { className: "key" });
  const stroke = Plot.ruleY([0], strokeOf(number));
  entry.append(stroke.plot({ width: 32, height: 10, margin: 0, axis: null }), name);
  return entry;
}

export function lines(chart: Lines, whole: number): HTMLElement[] {
  const width = panelWidth(whole, chart.panels.length);
  return chart.panels.map(({ title, curves }) => {
    const marks = curves.flatMap(({ at, points }, number) => {
      const data = points.map((point, n) => ({ ...point, at: at[n] }));
      const { stroke } = strokeOf(number);
      return [
        Plot.areaY(data, { x: "at", y1: "low", y2: "high", fill: stroke, fillOpacity: 0.2 }),
        Plot.lineY(data, { x: "at", y: "value", ...strokeOf(number) }),
      ];
    });
    const figure = Plot.plot({
      width,
      height: 220,
      marginLeft: 48,
      marginTop: 28,
      marginBottom: AXIS,
      style: STYLE,
      x: {
        label: chart.across,
        labelAnchor: "center",
        labelArrow: false,
        tickFormat: (at: number) => (Number.isInteger(at) ? `${at}` : ""),
      },
      y: {
        domain: domain(
          curves.flatMap((each) => each.points),
          chart.line,
        ),
        nice: true,
        grid: true,
        label: chart.unit,
        labelArrow: false,
        tickFormat: ticksOf(chart.shares),
      },
      marks,
    });
    return panel(title, width, figure, ...curves.map((each, number) => key(each.name, number)));
  });
}
