/** The blocks that every view of a result is made of. Their text is only ever set as text. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Picture, Table, Text } from "../engine/api.ts";
import { bars, lines } from "./charts.ts";
import { heat, type OnCell } from "./heat.ts";

export const firstSentence = (text: string) => text.slice(0, text.indexOf(". ") + 1 || text.length);

export function Words({ block }: { block: Text }) {
  if (block.style !== "lead") return <p class={block.style}>{block.text}</p>;
  const end = firstSentence(block.text).length;
  return (
    <p>
      <span class="lead">{block.text.slice(0, end)}</span>
      {block.text.slice(end)}
    </p>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  return notes.map((each) => (
    <p key={each} class="item">
      {each}
    </p>
  ));
}

export function Grid({ table }: { table: Table }) {
  return (
    <section class="scroll" tabindex={0} aria-label={table.title}>
      <table>
        <thead>
          <tr>
            {table.columns.map((each, at) => (
              <th key={at} scope="col">
                {each}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map((row, number) => (
            <tr key={number}>
              {row.map(([text, interval], at) => (
                <td key={at} class={interval === undefined ? "" : "number"}>
                  {text} {interval && <small>{interval}</small>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {table.left_out > 0 && <p class="note">{table.left_out} more rows are left out here.</p>}
    </section>
  );
}

export function Figure({ picture, onCell }: { picture: Picture; onCell?: OnCell }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const { chart } = picture;
  useLayoutEffect(() => {
    const own = box.current as HTMLDivElement;
    const measure = () => setWidth(own.clientWidth);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(own);
    measure();
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const own = box.current as HTMLDivElement;
    if (!width) return;
    if (chart.kind === "heat") heat(own, chart, width, onCell);
    else own.replaceChildren(...(chart.kind === "bars" ? bars(chart, width) : lines(chart, width)));
  }, [chart, width, onCell]);
  return (
    <figure>
      <figcaption>{picture.title}</figcaption>
      {chart.kind === "heat" ? (
        <>
          <div ref={box} class="scroll" />
          <p class="note">
            Each cell is the score of the ship on its left: 50% is fair. Brackets mean that most
            battles are stalemates. Pick a cell to see that battle.
          </p>
        </>
      ) : (
        <div ref={box} class="panels" role="img" aria-label={picture.alt} />
      )}
    </figure>
  );
}
