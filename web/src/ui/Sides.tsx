/** What is on the table: the two sides, and the dice. */

import { useState } from "preact/hooks";
import type { Control, Sheet as Stats } from "../engine/api.ts";
import { described, isLoaded } from "../state/answers.ts";
import { placesIn, settingsOf, sideOf, withShip } from "../state/fleets.ts";
import { bearsOn, hasOrdinary, sidesIn } from "../state/request.ts";
import { isBuilt, LONGEST, type Seat, type SideKey } from "../state/setup.ts";
import { change, setup, show, view } from "../state/store.ts";
import { Crew } from "./Crew.tsx";
import {
  AlsoSet,
  Boxes,
  errorAt,
  Fold,
  Input,
  isUsualKnown,
  Own,
  Problem,
  Select,
  Setting,
  Strategy,
  spaced,
  Tick,
} from "./fields.tsx";
import { houseRulesInForce } from "./HouseRules.tsx";

type Put = (fleet: Seat["fleet"], field?: string) => void;

/** `field` tells this fleet's fields from another's, for Undo. */
export function Groups(props: { fleet: Seat["fleet"]; field: string; put: Put }) {
  const { ships, fleets } = described.value;
  const { fleet, put } = props;
  return (
    <>
      {fleet.map((group, at) => {
        const edit = (more: object, field?: string) =>
          put(fleet.with(at, { ...group, ...more }), field);
        return (
          <div class="group" key={at}>
            <Select
              label="Ship"
              choices={ships}
              value={group.ship}
              onEdit={(ship) => edit({ ship })}
            />
            {(fleets || group.count !== "1") && (
              <Input
                label="How many"
                class="count"
                keys="numeric"
                value={group.count}
                onEdit={(count) => edit({ count }, `${props.field} ${at}`)}
              />
            )}
            {fleet.length > 1 && (
              <button
                type="button"
                aria-label={`Remove ${group.ship}`}
                onClick={() => put(fleet.toSpliced(at, 1))}
              >
                Remove
              </button>
            )}
            {at > 0 && (
              <Tick checked={group.apart} onTick={(apart) => edit({ apart })}>
                begins a new formation
              </Tick>
            )}
          </div>
        );
      })}
    </>
  );
}

function Fleet({ side }: { side: SideKey }) {
  const { ships, fleets } = described.value;
  const seat = setup.value[side];
  const put: Put = (fleet, field) => change({ [side]: { ...seat, fleet } }, field);
  const another = () => change(withShip(setup.value, side, ships[0] ?? ""));
  return (
    <>
      <Groups fleet={seat.fleet} field={side} put={put} />
      <Problem text={errorAt(side)} />
      {(fleets || !seat.fleet.length) && seat.fleet.length < LONGEST && (
        <button type="button" onClick={another}>
          Add a ship
        </button>
      )}
    </>
  );
}

/** A side's ships, before the visitor's changes. Until the engine has seen them, they go by their class. */
function shipsOf(side: SideKey): Stats[] {
  const { seats, classes } = described.value;
  if (isUsualKnown()) return seats[side];
  const known = isLoaded.value || isUsualKnown(false) ? classes : {};
  return placesIn(setup.value[side]).map(({ ship }) => known[ship] ?? { name: ship, values: {} });
}

/** Of a count, or of a list of what each is worth. */
function slotsIn(text = ""): number {
  return Number.isNaN(Number(text)) ? (text.match(/\w+/g)?.length ?? 0) : Number(text);
}

function Sheet({ side }: { side: SideKey }) {
  const { fields } = described.value;
  const set = settingsOf(setup.value);
  const ships = shipsOf(side);
  const [picked, pick] = useState("");
  const place = ships.length > 1 && Number(picked) <= ships.length ? picked : "";
  function nameOf({ key }: Control): string {
    const isItsOwn = ships.length === 1 && `${side}.1.${key}` in set; // from when it had company
    return [side, isItsOwn ? "1" : place, key].filter(Boolean).join(".");
  }
  function told(name: string): string {
    const [, number = "", field = ""] = /^\w\.(?:(\d+)\.)?(.*)$/.exec(name) ?? [];
    const ship = ships[Number(number) - 1];
    return ship
      ? `ship ${number}, ${ship.name}: ${spaced(field)}`
      : number
        ? name
        : `every ship: ${spaced(field)}`;
  }
  function usual({ key }: Control): string {
    if (place) return set[`${side}.${key}`] ?? ships[Number(place) - 1]?.values[key] ?? "";
    const values = new Set(ships.map((each) => each.values[key]));
    return values.size === 1 ? ([...values][0] ?? "") : "";
  }
  const grid = (controls: Control[]) => (
    <div class="grid">
      {controls.map((each) => (
        <Setting key={each.key} name={nameOf(each)} control={each} usual={usual(each)} />
      ))}
    </div>
  );
  const now = (control: Control) => set[nameOf(control)] ?? usual(control);
  /** Where the ships differ, as many as each of them has. */
  function boxesFor({ of = "" }: Control): number {
    const count = fields.find((each) => each.key === of);
    const own = count && now(count);
    return own ? slotsIn(own) : Math.min(...ships.map((each) => slotsIn(each.values[of])));
  }
  const wounds = fields.filter((each) => each.kind === "slots");
  const stats = fields.filter((each) => each.required && now(each));
  const more = fields.filter((each) => !each.main);
  const own = Object.keys(set).filter((key) => sideOf(key) === side);
  return (
    <>
      <p class="note">{stats.map((each) => `${spaced(each.key)} ${now(each)}`).join(", ")}</p>
      <Fold title="Stats and wounds" class="sheet" opens={own.length > 0}>
        {ships.length > 1 && (
          <Select
            label="Change"
            value={place}
            onEdit={pick}
            choices={[
              ["", "every ship of this side"],
              ...ships.map(({ name }, at): [string, string] => [
                `${at + 1}`,
                `ship ${at + 1}, ${name}`,
              ]),
            ]}
          />
        )}
        {grid(fields.filter((each) => each.main && !wounds.includes(each)))}
        {wounds.map((each) => (
          <Boxes
            key={each.key}
            name={nameOf(each)}
            control={each}
            usual={usual(each)}
            count={boxesFor(each)}
          />
        ))}
        <Fold title="More" opens={more.some((each) => nameOf(each) in set)}>
          {grid(more)}
        </Fold>
        <AlsoSet names={own.filter((key) => !fields.map(nameOf).includes(key))} told={told} />
      </Fold>
    </>
  );
}

function Side({ side }: { side: SideKey }) {
  const seat = setup.value[side];
  const cast = isBuilt(view.value);
  return (
    <fieldset>
      <legend>
        Side {side}
        {cast && (side === "a" ? ": the party" : ": the opponent")}
      </legend>
      <Fleet side={side} />
      {!(cast && side === "b") && (
        <Strategy
          value={seat.strategy}
          isParty={cast}
          onEdit={(strategy) => change({ [side]: { ...seat, strategy } })}
        />
      )}
      <Sheet side={side} />
      <Crew side={side} ships={shipsOf(side)} />
    </fieldset>
  );
}

export function Table() {
  const request = { view: view.value, setup: setup.value };
  const inForce = houseRulesInForce(setup.value);
  return (
    <section class="table" aria-label="The setup">
      {sidesIn(request).map((side) => (
        <Side key={side} side={side} />
      ))}
      {hasOrdinary(request) && (
        <Own
          field="skill"
          label="Skill, in %"
          keys="decimal"
          hint="the share of rounds that ordinary players play well. 75 is our assumption, and was not measured at any table"
        />
      )}
      {view.value !== "rules" && inForce.length > 0 && (
        <p>
          House rules: {inForce.map(spaced).join(", ")}.{" "}
          <button type="button" onClick={() => show("rules")}>
            Change them
          </button>
        </p>
      )}
      <Fold title="Dice" opens={!!(setup.value.battles || setup.value.seed)}>
        <div class="grid">
          {bearsOn(view.value, "battles") && (
            <Own
              field="battles"
              label="Battles"
              keys="numeric"
              hint="four times as many halve the error"
            />
          )}
          <Own
            field="seed"
            label="Seed"
            keys="numeric"
            placeholder="0"
            hint="another one gives other dice"
          />
        </div>
      </Fold>
    </section>
  );
}
