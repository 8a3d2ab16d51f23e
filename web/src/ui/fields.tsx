/** Fields that keep what was typed, with the engine's complaint beside them. */

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Choice, Control, Named } from "../engine/api.ts";
import { described, describedSetup, isLoaded } from "../state/answers.ts";
import { settingsOf } from "../state/fleets.ts";
import type { Setup, TextKey } from "../state/setup.ts";
import { change, set, setup, start } from "../state/store.ts";

export const spaced = (key: string) => key.replaceAll(/[_.]/g, " ");
export const errorAt = (field: string) => described.value.errors[field];

export function Problem({ id, text }: { id?: string; text: string | undefined }) {
  return text ? (
    <p class="error" role="alert" id={id}>
      {text}
    </p>
  ) : null;
}

/** One that is off keeps the focus, as a disabled one would not. */
export function Button({ label, act, isOff }: { label: string; act: () => void; isOff?: boolean }) {
  return (
    <button type="button" aria-disabled={isOff} onClick={() => isOff || act()}>
      {label}
    </button>
  );
}

type Wiring = { id: string; "aria-invalid": boolean; "aria-describedby": string };
type Labelled = { label: string; hint?: string; error?: string; class?: string };

function Field(props: Labelled & { children: (wiring: Wiring) => ComponentChildren }) {
  const id = useId();
  const about = `${id}-${props.error ? "error" : "hint"}`;
  return (
    <>
      <div class={`field ${props.class ?? ""}`}>
        <label for={id}>{props.label}</label>
        {props.children({ id, "aria-invalid": !!props.error, "aria-describedby": about })}
        <small id={`${id}-hint`}>{props.hint}</small>
      </div>
      <Problem id={`${id}-error`} text={props.error} />
    </>
  );
}

type Edited = Labelled & { value: string; onEdit: (value: string) => void; placeholder?: string };
const AS_TYPED = { spellcheck: false, autocapitalize: "off", autocomplete: "off" } as const;

type Typed = Edited & { rows?: number; keys?: "numeric" | "decimal"; step?: (by: number) => void };

/** `keys` picks a phone's keyboard. Some have no minus, so a number that may need one can `step`. */
export function Input(props: Typed) {
  const stepper = (by: number, sign: string, word: string) =>
    props.step && (
      <button
        type="button"
        tabindex={-1}
        aria-label={`One ${word}`}
        onClick={() => props.step?.(by)}
      >
        {sign}
      </button>
    );
  const shared = {
    ...AS_TYPED,
    value: props.value,
    placeholder: props.placeholder,
    onInput: (event: { currentTarget: { value: string } }) =>
      props.onEdit(event.currentTarget.value),
  };
  return (
    <Field {...props}>
      {(wiring) =>
        props.rows ? (
          <textarea {...wiring} {...shared} rows={props.rows} wrap="off" />
        ) : (
          <span class="stepped">
            {stepper(-1, "−", "less")}
            <input {...wiring} {...shared} type="text" inputMode={props.keys} />
            {stepper(1, "+", "more")}
          </span>
        )
      }
    </Field>
  );
}

/** A value that is not among the choices is shown all the same, beside its error. */
export function Select(props: Edited & { choices: (string | [value: string, label: string])[] }) {
  const choices = props.choices.map((each) => (typeof each === "string" ? [each, each] : each));
  if (!choices.some(([value]) => value === props.value)) choices.push([props.value, props.value]);
  return (
    <Field {...props}>
      {(wiring) => (
        <select
          {...wiring}
          value={props.value}
          onChange={(event) => props.onEdit(event.currentTarget.value)}
        >
          {choices.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Tick(props: {
  checked: boolean;
  onTick: (checked: boolean) => void;
  children: ComponentChildren;
}) {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onTick(event.currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}

/** One of the setup's own texts. */
export function Own(props: Omit<Typed, "value" | "onEdit"> & { field: TextKey }) {
  return (
    <Input
      placeholder={start.usual[props.field]}
      {...props}
      error={errorAt(props.field)}
      value={setup.value[props.field]}
      onEdit={(text) => change({ [props.field]: text }, props.field)}
    />
  );
}

/** One of the setup's ranges, as its two ends. */
export function Range({ field, label }: { field: TextKey; label: string }) {
  const ends = setup.value[field].split("..");
  function edit(at: number, text: string) {
    const both = [ends[0] ?? "", ends[1] ?? ""].with(at, text);
    change({ [field]: both.some(Boolean) ? both.join("..") : "" }, field);
  }
  return (
    <fieldset class="range">
      <legend>{label}</legend>
      {["from", "to"].map((end, at) => (
        <Input
          key={end}
          label={end}
          keys="decimal"
          placeholder="any"
          value={ends[at] ?? ""}
          onEdit={(text) => edit(at, text)}
        />
      ))}
      <Problem text={errorAt(field)} />
    </fieldset>
  );
}

export function Strategy(props: Omit<Edited, "hint" | "label"> & { isParty?: boolean }) {
  const { strategies, usual_strategy, usual_party } = described.value;
  const usual = props.isParty ? usual_party : usual_strategy;
  const about = (list: Named[], name: string) => list.find((each) => each.name === name)?.about;
  return (
    <Select
      {...props}
      label="Strategy"
      hint={about(strategies, props.value || usual)}
      choices={[
        ["", `the usual: ${usual}`],
        ...strategies.map(({ name }): Choice => [name, spaced(name)]),
      ]}
    />
  );
}

/** Were the usual values worked out for these ships, files and rules? */
export function isUsualKnown(fleetsToo = true): boolean {
  const basis = ({ system, scene, house, rules, ships, files, table, a, b }: Setup) => {
    const fleets = [a, b].map(({ fleet }) => fleet.map(({ ship, count }) => [ship, count]));
    return JSON.stringify([system, scene, house, rules, ships, files, table, fleetsToo && fleets]);
  };
  return describedSetup.value === setup.value || basis(describedSetup.value) === basis(setup.value);
}

/** A switch, or a field of some ships. `usual` is empty where those ships differ. */
export function Setting(props: { name: string; control: Control; usual: string }) {
  const { name, control, usual } = props;
  const own = settingsOf(setup.value)[name];
  const shared = {
    label: spaced(control.key),
    hint: own === undefined ? control.meaning : `changed from ${usual || "their own"}`,
    error: errorAt(`set.${name}`),
    class: own === undefined ? "" : "changed",
    value: own ?? usual,
    onEdit: (value: string) => set(name, value === usual && isUsualKnown() ? undefined : value),
  };
  if (control.choices.length) return <Select {...shared} choices={choicesOf(control)} />;
  const step = (by: number) => {
    const number = Number(shared.value || 0);
    if (Number.isInteger(number))
      shared.onEdit(`${Math.min(Math.max(number + by, control.low), control.high)}`);
  };
  return (
    <Input
      {...shared}
      {...(control.kind === "whole" && { keys: "numeric", ...(control.low < 0 && { step }) })}
      placeholder={usual || (isLoaded.value ? "varies" : "")}
    />
  );
}

export function choicesOf({ choices }: Control): Choice[] {
  const words: Record<string, string> = { true: "yes", false: "no" };
  return choices.map((each) => [each, words[each] ?? spaced(each)]);
}

/** Wounds, as boxes to tick. One beyond the `count` stays in sight, so that it can be cleared. */
export function Boxes(props: { name: string; control: Control; usual: string; count: number }) {
  const { name, control, usual } = props;
  const slots = (text: string) => (text.match(/\d+/g) ?? []).map(Number);
  const ticked = slots(settingsOf(setup.value)[name] ?? usual);
  const length = Math.min(Math.max(props.count || 0, ...ticked), control.high);
  function tick(box: number, isOn: boolean) {
    const now = isOn
      ? [...ticked, box].sort((one, other) => one - other)
      : ticked.filter((each) => each !== box);
    const isUsual = `${now}` === `${slots(usual)}` && isUsualKnown();
    set(name, isUsual ? undefined : now.join("+") || "none");
  }
  if (!length) return null;
  return (
    <fieldset class="boxes">
      <legend>{spaced(control.key)}</legend>
      {Array.from({ length }, (_, at) => (
        <Tick key={at} checked={ticked.includes(at + 1)} onTick={(isOn) => tick(at + 1, isOn)}>
          {at + 1}
        </Tick>
      ))}
      <Problem text={errorAt(`set.${name}`)} />
    </fieldset>
  );
}

/** Settings that have no field in sight. */
export function AlsoSet({
  names,
  told = (name) => name,
}: {
  names: string[];
  told?: (name: string) => string;
}) {
  return names.length ? (
    <ul class="also">
      {names.map((name) => (
        <li key={name}>
          {told(name)} = {settingsOf(setup.value)[name]}{" "}
          <button type="button" aria-label={`Remove ${told(name)}`} onClick={() => set(name)}>
            Remove
          </button>
          <Problem text={errorAt(`set.${name}`)} />
        </li>
      ))}
    </ul>
  ) : null;
}

/** It opens for an error or a change inside, and then stays as the visitor leaves it. */
export function Fold(props: {
  title: string;
  opens?: boolean;
  class?: string;
  children: ComponentChildren;
}) {
  const open = (element: HTMLDetailsElement | null) => {
    if (element && props.opens && !element.dataset.opened) element.open = true;
    if (element) element.dataset.opened = props.opens ? "yes" : "";
  };
  return (
    <details ref={open} class={props.class}>
      <summary>{props.title}</summary>
      {props.children}
    </details>
  );
}
