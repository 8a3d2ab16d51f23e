/** A side's crew list: the characters aboard each of its ships. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Choice, CrewList, Sheet } from "../engine/api.ts";
import { described } from "../state/answers.ts";
import {
  type Berth,
  crewAt,
  namesAboard,
  stuntsRenamed,
  withAnother,
  withCrew,
} from "../state/crews.ts";
import { moved } from "../state/lists.ts";
import type { Message } from "../state/messages.ts";
import type { Character, SideKey } from "../state/setup.ts";
import { takeAboard } from "../state/sheets.ts";
import { change, changeAndTell, setup } from "../state/store.ts";
import {
  Button,
  choicesOf,
  errorAt,
  Fold,
  Input,
  isUsualKnown,
  Problem,
  Select,
  spaced,
} from "./fields.tsx";

type Row = {
  character: Character;
  fields: CrewList["fields"];
  /** What the engine's errors call this character. */
  where: string;
  edit: (key: string, value: string) => void;
  buttons: { sign: string; label: string; act: () => void; isOff?: boolean }[];
};

function One({ character, fields, where, edit, buttons }: Row) {
  const wiring = (key: string) => ({
    label: spaced(key),
    value: character[key] ?? "",
    error: errorAt(`${where}.${key}`),
    onEdit: (value: string) => edit(key, value),
  });
  return (
    <fieldset class="character" aria-label={character.name?.trim() || "A character with no name"}>
      <div>
        <Input {...wiring("name")} class="name" placeholder="name" />
        {buttons.map(({ sign, label, act, isOff }) => (
          <button
            key={sign}
            type="button"
            title={label}
            aria-label={label}
            aria-disabled={isOff}
            onClick={() => isOff || act()}
          >
            {sign}
          </button>
        ))}
      </div>
      <div class="skills">
        {fields.map((each) =>
          each.choices.length ? (
            <Select
              key={each.key}
              {...wiring(each.key)}
              value={character[each.key] || each.usual}
              choices={choicesOf(each)}
            />
          ) : (
            <Input
              key={each.key}
              {...wiring(each.key)}
              {...(each.kind === "whole" && { keys: "numeric" })}
              placeholder={each.usual}
            />
          ),
        )}
      </div>
    </fieldset>
  );
}

type Aboard = { berth: Berth; usual: Character[]; list: CrewList; take: (files: File[]) => void };

function Characters({ berth, usual, list, take }: Aboard) {
  const own = crewAt(setup.value, berth);
  const crew = own ?? usual;
  const where = `crew.${berth.side}.${berth.place + 1}`;
  const [root, picker] = [useRef<HTMLDivElement>(null), useRef<HTMLInputElement>(null)];
  // The focus follows a character who is added or moved, once the list has been drawn.
  const wanted = useRef("");
  useLayoutEffect(() => {
    const found = wanted.current && root.current?.querySelector<HTMLElement>(wanted.current);
    if (found) found.focus();
    if (found instanceof HTMLInputElement) found.select();
    wanted.current = "";
  });
  const rowAt = (at: number) => `.character:nth-of-type(${at + 1})`;
  function having(crew: Character[]) {
    const isUsual = isUsualKnown() && JSON.stringify(crew) === JSON.stringify(usual);
    return withCrew(setup.value, berth, isUsual ? undefined : crew);
  }
  // A name that is deleted letter by letter leaves its stunts under the last of those.
  const lastNames = useRef<Record<string, string>>({});
  function edit(at: number, key: string, value: string) {
    const [field, before] = [`${where}.${at}.${key}`, crew[at] ?? {}];
    const edits = having(crew.with(at, { ...before, [key]: value }));
    if (key !== "name") return change(edits, field);
    const from = before.name?.trim() || lastNames.current[field] || "";
    lastNames.current[field] = from;
    const emptied = { ...setup.value, ...having(crew.with(at, {})) };
    const others = namesAboard(emptied, described.value.seats);
    change({ ...edits, ...stuntsRenamed(setup.value, others, from, value) }, field);
  }
  function add() {
    wanted.current = `${rowAt(crew.length)} input`;
    change(having(withAnother(crew)));
  }
  function move(from: number, to: number) {
    wanted.current = `${rowAt(to)} button:nth-of-type(${to < from ? 1 : 2})`;
    change(having(moved(crew, from, to)));
  }
  function remove(at: number) {
    wanted.current = ".buttons button";
    const who = crew[at]?.name?.trim() || "A character";
    changeAndTell(having(crew.toSpliced(at, 1)), `${who} was removed.`);
  }
  const isFull = crew.length >= list.most;
  return (
    <div ref={root}>
      {crew.map((character, at) => (
        <One
          key={at}
          character={character}
          fields={list.fields}
          where={`${where}.${at}`}
          edit={(key, value) => edit(at, key, value)}
          buttons={[
            { sign: "↑", label: "Move up", act: () => move(at, at - 1), isOff: !at },
            { sign: "↓", label: "Move down", act: () => move(at, at + 1), isOff: !crew[at + 1] },
            { sign: "✕", label: `Remove ${character.name}`, act: () => remove(at) },
          ]}
        />
      ))}
      <Problem text={errorAt(where)} />
      <div class="buttons">
        <Button label="Add a character" isOff={isFull} act={add} />
        {list.has_sheets && <Button label="Pick a sheet" act={() => picker.current?.click()} />}
        {own && usual.length > 0 && (
          <Button
            label="Back to the ship's own"
            act={() => changeAndTell(having(usual), "The ship has its own characters again.")}
          />
        )}
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          take([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
      <p class="note">
        {isFull
          ? `A ship has at most ${list.most}.`
          : list.has_sheets && "A sheet from Fari or Foundry can be dropped here."}
      </p>
    </div>
  );
}

export function Crew({ side, ships }: { side: SideKey; ships: Sheet[] }) {
  const list = described.value.crew_list;
  const [picked, pick] = useState(-1);
  const [isWanted, setWanted] = useState(false);
  const [told, tell] = useState<Message | null>(null);
  if (!list || !ships.length) return null;
  const sizes = ships.map(
    (each, place) => (crewAt(setup.value, { side, place }) ?? each.characters ?? []).length,
  );
  const total = sizes.reduce((sum, each) => sum + each);
  const place = picked in ships ? picked : Math.max(sizes.findIndex(Boolean), 0);
  const [berth, usual] = [{ side, place }, ships[place]?.characters ?? []];
  const { most } = list;
  async function take(files: File[]) {
    tell({ text: "Reading…" });
    tell(await takeAboard(files, berth, usual, most));
  }
  function drag(event: DragEvent) {
    const hasFiles = !!event.dataTransfer?.types.includes("Files");
    setWanted(hasFiles && event.type === "dragover");
    if (!hasFiles || event.type !== "drop") return;
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  }
  return (
    <section
      class={`crew ${isWanted ? "wanted" : ""}`}
      aria-label={`The crew list of side ${side}`}
      onDragOver={drag}
      onDragLeave={drag}
      onDrop={drag}
      onFocusIn={() => pick(place)} // or the list would leave a ship as its last character does
    >
      <Fold title={total ? `Crew list (${total})` : "Crew list"} opens={total > 0 || !!told}>
        <p class="note">{list.about}</p>
        {ships.length > 1 && (
          <Select
            label="Aboard"
            value={`${place}`}
            onEdit={(place) => pick(Number(place))}
            choices={ships.map(
              ({ name }, at): Choice => [
                `${at}`,
                `ship ${at + 1}, ${name}${sizes[at] ? ` (${sizes[at]})` : ""}`,
              ],
            )}
          />
        )}
        <Characters berth={berth} usual={usual} list={list} take={take} />
        <div role="status">
          {told && (
            <div class="banner">
              {told.errors?.map((each) => (
                <Problem key={each} text={each} />
              ))}
              {told.text.split("\n").map((each, at) => (
                <p key={at}>{each}</p>
              ))}
              <Button label="OK" act={() => tell(null)} />
            </div>
          )}
        </div>
        {total > 0 && (
          <Fold title="What these mean">
            {list.fields.map(({ key, meaning }) => (
              <p key={key} class="note">
                <dfn>{spaced(key)}</dfn>: {meaning}
              </p>
            ))}
          </Fold>
        )}
      </Fold>
    </section>
  );
}
