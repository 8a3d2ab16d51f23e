/** What is on the table: the scene, and the two sides. */

import { useState } from "preact/hooks";
import type { Control } from "../engine/api.ts";
import { described } from "../state/answers.ts";
import { bearsOn, LONGEST, type Seat, SIDES, type SideKey, sideOf } from "../state/setup.ts";
import { change, choose, setup, start, view } from "../state/store.ts";
import {
  AlsoSet,
  errorAt,
  Fold,
  Input,
  Own,
  Problem,
  Select,
  Setting,
  Strategy,
  spaced,
  Tick,
} from "./fields.tsx";
import { houseRulesInForce } from "./HouseRules.tsx";

function Fleet({ side }: { side: SideKey }) {
  const { ships, fleets } = described.value;
  const seat = setup.value[side];
  const put = (fleet: Seat["fleet"]) => change({ [side]: { ...seat, fleet } });
  const another = { count: "1", ship: ships[0] ?? "", apart: false };
  return (
    <>
      {seat.fleet.map((group, at) => {
        const edit = (more: object) => put(seat.fleet.with(at, { ...group, ...more }));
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
                value={group.count}
                onEdit={(count) => edit({ count })}
              />
            )}
            {seat.fleet.length > 1 && (
              <button
                type="button"
                aria-label={`Remove ${group.ship}`}
                onClick={() => put(seat.fleet.toSpliced(at, 1))}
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
      <Problem text={errorAt(side)} />
      {(fleets || !seat.fleet.length) && seat.fleet.length < LONGEST && (
        <button type="button" onClick={() => put([...seat.fleet, another])}>
          Add a ship
        </button>
      )}
    </>
  );
}

function Sheet({ side }: { side: SideKey }) {
  const { fields, seats } = described.value;
  const { set } = setup.value;
  const ships = seats[side];
  const [picked, pick] = useState("");
  const place = ships.length > 1 && Number(picked) <= ships.length ? picked : "";
  const nameOf = ({ key }: Control) => [side, place, key].filter(Boolean).join(".");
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
  const more = fields.filter((each) => !each.main);
  const own = Object.keys(set).filter((key) => sideOf(key) === side);
  return (
    <Fold title="Stats and wounds" opens={own.length > 0}>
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
      {grid(fields.filter((each) => each.main))}
      <Fold title="More" opens={more.some((each) => nameOf(each) in set)}>
        {grid(more)}
      </Fold>
      <AlsoSet names={own.filter((key) => !fields.map(nameOf).includes(key))} />
    </Fold>
  );
}

function Side({ side }: { side: SideKey }) {
  const seat = setup.value[side];
  const cast = view.value === "encounter";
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
          onEdit={(strategy) => change({ [side]: { ...seat, strategy } })}
        />
      )}
      <Sheet side={side} />
    </fieldset>
  );
}

export function Table() {
  const { scenes, setting } = described.value;
  const { scene, settled, set } = setup.value;
  const cast = view.value === "encounter";
  const sides = SIDES.filter(
    (key) => bearsOn(view.value, key) && (key === "a" || !cast || settled),
  );
  const seated = Object.keys(set).filter(sideOf);
  const inForce = houseRulesInForce(setup.value);
  return (
    <section class="table" aria-label="The setup">
      <Select
        label="Scene"
        value={scene}
        error={errorAt("scene")}
        hint={setting || "A scene says what counts as winning."}
        onEdit={(scene) => change({ scene })}
        choices={[
          ["", cast ? `the usual: ${start.usual.scene}` : "none: the plain rules"],
          ...scenes.map(({ name, about }): [string, string] => [name, `${name}: ${about}`]),
        ]}
      />
      {sides.map((side) => (
        <Side key={side} side={side} />
      ))}
      {!sides.length && seated.length > 0 && (
        <>
          <p>These hold for every ship on that side:</p>
          <AlsoSet names={seated} />
        </>
      )}
      {view.value !== "rules" && inForce.length > 0 && (
        <p>
          House rules: {inForce.map(spaced).join(", ")}.{" "}
          <button type="button" onClick={() => choose({ view: "rules" })}>
            Change them
          </button>
        </p>
      )}
      <Fold title="Dice" opens={!!(setup.value.battles || setup.value.seed)}>
        <div class="grid">
          {bearsOn(view.value, "battles") && (
            <Own field="battles" label="Battles" hint="four times as many halve the error" />
          )}
          <Own field="seed" label="Seed" placeholder="0" hint="another one gives other dice" />
        </div>
      </Fold>
    </section>
  );
}
