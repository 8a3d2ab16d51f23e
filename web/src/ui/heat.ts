/** A heat map whose cells are buttons. The arrow keys move between them. */

import * as Plot from "@observablehq/plot";
import type { Heat } from "../engine/api.ts";
import { STYLE } from "./charts.ts";

export type OnCell = (row: string, column: string) => void;

const [SMALLEST, LARGEST, LETTER, MOST_LETTERS] = [52, 84, 8, 16];
const short = (name: string) =>
  name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 7)}…${name.slice(-6)}` : name;

/** It draws over what the box held, and keeps the focus on the same pair of ships. */
export function heat(box: HTMLElement, chart: Heat, width: number, onCell?: OnCell): void {
  const { rows, columns } = chart;
  const cells = rows.flatMap((row, r) =>
    columns.map((column, c) => {
      const [value = 0, text, stalled] = [
        chart.values[r]?.[c],
        chart.texts[r]?.[c],
        chart.stalled[r]?.[c],
      ];
      return { row, column, value, stalled, text: stalled ? `(${text})` : text, score: text };
    }),
  );
  const names = 16 + LETTER * Math.max(...rows.map((each) => short(each).length));
  const side = Math.max(
    SMALLEST,
    Math.min(LARGEST, Math.floor((width - names - 40) / columns.length)),
  );
  const top = 16 + names * 0.7;
  const figure = Plot.plot({
    width: names + side * columns.length + 40,
    height: top + SMALLEST * rows.length,
    marginLeft: names,
    marginTop: top,
    marginRight: 40,
    marginBottom: 0,
    style: { ...STYLE, maxWidth: "none" },
    padding: 0.05,
    x: { domain: columns, axis: "top", label: null, tickRotate: -45, tickFormat: short },
    y: { domain: rows, label: null, tickFormat: short },
    color: { type: "linear", scheme: "RdBu", domain: [-0.35, 1.35] },
    marks: [
      Plot.cell(cells, { x: "column", y: "row", fill: "value", className: "cells" }),
      Plot.text(cells, {
        x: "column",
        y: "row",
        text: "text",
        fill: "black",
        pointerEvents: "none",
      }),
    ],
  });
  // Plot labels its groups, which ARIA allows only for some roles.
  for (const group of figure.querySelectorAll("g[aria-label]")) group.removeAttribute("aria-label");
  const pairOf = (at: number) => JSON.stringify([cells[at]?.row, cells[at]?.column]);
  const focused = box.querySelector<SVGElement>(":focus")?.dataset.pair;
  const entry = Math.max(
    cells.findIndex((_, at) => pairOf(at) === focused),
    0,
  );
  const buttons = [...figure.querySelectorAll<SVGElement>(".cells rect")];
  const steps: Record<string, number> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -columns.length,
    ArrowDown: columns.length,
  };
  cells.forEach(({ row, column, score, stalled }, at) => {
    const button = buttons[at] as SVGElement;
    button.role = "button";
    button.ariaLabel = `${row} against ${column}: ${score}${stalled ? ", mostly stalemates" : ""}`;
    button.tabIndex = at === entry ? 0 : -1;
    button.dataset.pair = pairOf(at);
    if (stalled) button.setAttribute("fill", "#c9ced3");
    button.onclick = () => onCell?.(row, column);
    button.onkeydown = (event) => {
      const step = steps[event.key];
      if (step) buttons[at + step]?.focus();
      else if (event.key === "Enter" || event.key === " ") onCell?.(row, column);
      else return;
      event.preventDefault();
    };
  });
  box.replaceChildren(figure);
  if (focused) buttons[entry]?.focus({ preventScroll: true });
}
