/** The fields of a voyage: its legs, the chance that is wanted, and what has been played. */

import { useRef } from "preact/hooks";
import type { Choice, Control, Voyaging } from "../engine/api.ts";
import { described } from "../state/answers.ts";
import {
  hasOpenLegs,
  legsOf,
  playedIn,
  reordered,
  withAnother,
  withLeg,
  without,
} from "../state/legs.ts";
import type { Leg } from "../state/setup.ts";
import { change, changeAndTell, setup, start } from "../state/store.ts";
import { errorAt, Fold, Input, Own, Select, Strategy, spaced, Tick } from "./fields.tsx";
import { Groups } from "./Sides.tsx";

const titleOf = ({ name }: Leg, at: number) => `Leg ${at + 1}${name.trim() && `: ${name.trim()}`}`;
type Edit = (fields: Partial<Leg>, field?: string) => void;

function Enemy({ leg, at, edit }: { leg: Leg; at: number; edit: Edit }) {
  const { ships, fleets } = described.value;
  const named = (ship: string) => ({ count: "1", ship, apart: false });
  if (!leg.fleet.length) {
    return (
      <Select
        label="Enemy"
        value=""
        choices={[["", "pick one for me"] as Choice, ...ships]}
        onEdit={(ship) => edit({ fleet: [named(ship)] })}
      />
    );
  }
  return (
    <>
      <Groups
        fleet={leg.fleet}
        field={`legs ${at}`}
        put={(fleet, field) => edit({ fleet }, field)}
      />
      <Strategy value={leg.strategy} onEdit={(strategy) => edit({ strategy })} />
      {Object.entries(leg.set).map(([key, value]) => {
        const { [key]: _, ...set } = leg.set;
        const told = `${spaced(key.replace(/^(side\.)?b\.(\d)/, "ship $2").replace(/^(side\.)?b\./, ""))} ${value}`;
        return (
          <p key={key} class="note">
            With {told}.{" "}
            <button type="button" aria-label={`Remove ${told}`} onClick={() => edit({ set })}>
              Remove
            </button>
          </p>
        );
      })}
      <div class="buttons">
        {fleets && (
          <button
            type="button"
            onClick={() => edit({ fleet: [...leg.fleet, named(ships[0] ?? "")] })}
          >
            Add a ship
          </button>
        )}
        <button type="button" onClick={() => edit({ fleet: [], strategy: "", set: {} })}>
          Pick one for me
        </button>
      </div>
    </>
  );
}

function LegFields({ at, voyaging }: { at: number; voyaging: Voyaging }) {
  const legs = legsOf(setup.value);
  const leg = legs[at] as Leg;
  const edit: Edit = (fields, field) => change(withLeg(setup.value, at, fields), field);
  const rest = leg.rest || voyaging.usual_rest;
  const own = useRef<HTMLFieldSetElement>(null);
  function move(by: number, label: string) {
    const list = own.current?.parentElement;
    change(reordered(setup.value, at, at + by));
    // The focus goes with the leg, so that it can be moved again.
    setTimeout(() =>
      list?.children[at + by]?.querySelector<HTMLElement>(`[aria-label="${label}"]`)?.focus(),
    );
  }
  const mover = (by: number, label: string, sign: string) => (
    <button
      type="button"
      aria-label={label}
      aria-disabled={!legs[at + by]}
      onClick={() => legs[at + by] && move(by, label)}
    >
      {sign}
    </button>
  );
  const remove = () => changeAndTell(without(setup.value, at), `${titleOf(leg, at)} was removed.`);
  return (
    <fieldset ref={own} class="leg">
      <legend>
        Leg {at + 1}
        {at < playedIn(setup.value) && ", played"}
      </legend>
      <div class="group">
        <Input label="Name" value={leg.name} onEdit={(name) => edit({ name }, `leg ${at} name`)} />
        {mover(-1, "Move up", "↑")}
        {mover(1, "Move down", "↓")}
        {legs.length > 1 && (
          <button type="button" aria-label={`Remove leg ${at + 1}`} onClick={remove}>
            ✕
          </button>
        )}
      </div>
      <div class="grid roomy">
        <Select
          label="Scene"
          value={leg.scene || (start.usual.scene ?? "")}
          choices={described.value.scenes.map((each) => each.name)}
          onEdit={(scene) => edit({ scene })}
        />
        {at > 0 && (
          <Select
            label="Rest before"
            value={rest}
            choices={voyaging.rests.map((each) => each.name)}
            onEdit={(rest) => edit({ rest })}
          />
        )}
        {voyaging.purse && (
          <Input
            label={`Extra ${spaced(voyaging.purse)}`}
            keys="numeric"
            placeholder="0"
            value={leg.gain}
            error={errorAt(`legs.${at}.gain`)}
            onEdit={(gain) => edit({ gain }, `leg ${at} gain`)}
          />
        )}
      </div>
      {at > 0 && (
        <p class="note">With that rest, {voyaging.rests.find((e) => e.name === rest)?.about}.</p>
      )}
      <Enemy leg={leg} at={at} edit={edit} />
      <Tick checked={leg.optional} onTick={(optional) => edit({ optional })}>
        optional: the night goes on if a ship is left
      </Tick>
    </fieldset>
  );
}

function Entry({ name, control }: { name: string; control: Control & { usual: string } }) {
  const { left } = setup.value;
  const value = left[name] ?? "";
  const put = (text: string, field = "") => change({ left: { ...left, [name]: text } }, field);
  if (control.kind === "flag") {
    return (
      <Tick checked={value === "true"} onTick={(isOn) => put(isOn ? "true" : "")}>
        {spaced(control.key)}: {control.meaning}
      </Tick>
    );
  }
  if (control.kind !== "slots") {
    const label = spaced(control.key);
    const shared = { label, value, placeholder: control.usual, error: errorAt(`left.${name}`) };
    return <Input {...shared} keys="numeric" onEdit={(text) => put(text, `left ${name}`)} />;
  }
  const ticked = ((value || control.usual).match(/\d+/g) ?? []).map(Number);
  const slots = Array.from({ length: control.high }, (_, at) => at + 1);
  const tick = (slot: number, isOn: boolean) =>
    put(slots.filter((each) => (each === slot ? isOn : ticked.includes(each))).join("+") || "none");
  return (
    <fieldset class="boxes">
      <legend>{spaced(control.key)}</legend>
      {slots.map((slot) => (
        <Tick key={slot} checked={ticked.includes(slot)} onTick={(isOn) => tick(slot, isOn)}>
          {slot}
        </Tick>
      ))}
    </fieldset>
  );
}

function Played({ voyaging }: { voyaging: Voyaging }) {
  const legs = legsOf(setup.value);
  const choices = legs.slice(0, -1).map((leg, at): Choice => [`${at + 1}`, titleOf(leg, at)]);
  const { after, left } = setup.value;
  return (
    <Fold title="Between scenes" opens={!!after}>
      <Select
        label="Played so far"
        value={after}
        choices={[["", "nothing yet"], ...choices]}
        onEdit={(after) => change({ after })}
        hint="Say how that left the party, before any rest, for the odds of what is to come."
      />
      {after &&
        voyaging.party.map(({ name, entries }, at) => (
          <fieldset key={at}>
            <legend>Left on {name}</legend>
            {entries.map((each) => (
              <Entry key={each.key} name={`${at + 1}.${each.key}`} control={each} />
            ))}
          </fieldset>
        ))}
      {after && Object.keys(left).length > 0 && (
        <button type="button" onClick={() => changeAndTell({ left: {} }, "That was cleared.")}>
          Clear what was left
        </button>
      )}
    </Fold>
  );
}

export function Legs() {
  const { voyaging } = described.value;
  const legs = legsOf(setup.value);
  if (!voyaging) return null;
  return (
    <section class="own" aria-label="The legs of the voyage">
      <div>
        {legs.map((_, at) => (
          <LegFields key={at} at={at} voyaging={voyaging} />
        ))}
      </div>
      {legs.length < voyaging.most && (
        <button type="button" onClick={() => change(withAnother(setup.value))}>
          Add a leg
        </button>
      )}
      {hasOpenLegs(setup.value) && (
        <Own
          field="night_win"
          label="Chance, in %"
          keys="decimal"
          hint="that the party gets through the night, with the enemies that are picked"
        />
      )}
      {legs.length > 1 && <Played voyaging={voyaging} />}
    </section>
  );
}
