import type { Choice } from "../engine/api.ts";
import { described, isLoaded } from "../state/answers.ts";
import { sideOf } from "../state/fleets.ts";
import type { Setup } from "../state/setup.ts";
import { change, changeAndTell, setup } from "../state/store.ts";
import { Grid } from "./Blocks.tsx";
import { DroppedFiles } from "./Files.tsx";
import {
  AlsoSet,
  errorAt,
  Fold,
  isUsualKnown,
  Own,
  Problem,
  Select,
  Setting,
  spaced,
  Tick,
} from "./fields.tsx";
import { RuleForms } from "./RuleForms.tsx";

export function houseRulesInForce({ house, forms, rules, files, set }: Setup): string[] {
  const switches = Object.entries(set).filter(([key, value]) => !sideOf(key) && value.trim());
  const own = rules.trim() ? ["your own"] : [];
  const dropped = files.filter((each) => each.kind === "rules").map((each) => each.name);
  return [
    ...house,
    ...forms.map((each) => each.name),
    ...own,
    ...dropped,
    ...switches.map(([key, value]) => `${key} ${value}`),
  ];
}

function TomlHelp() {
  const { example, tables } = described.value.toml_help;
  return (
    <>
      <code>{example}</code>
      {tables.map((table) => (
        <Fold key={table.title} title={table.title}>
          <Grid table={table} />
        </Fold>
      ))}
    </>
  );
}

export function HouseRules() {
  const { house: ours, switches, values } = described.value;
  const { house, rules, files, set } = setup.value;
  const usual = isLoaded.value || isUsualKnown(false) ? values : {};
  const strangers = house.filter((name) => !ours.some((each) => each.name === name));
  const changed = Object.keys(set).filter((key) => !sideOf(key));
  const without = (name: string) => house.filter((each) => each !== name);
  function copy(name: string) {
    const text = (ours.find((each) => each.name === name)?.text ?? "").replace(/^#.*\n/, "");
    if (!rules.trim()) return change({ rules: text, house: without(name) });
    const file = { name: `${name}.toml`, kind: "rules", text } as const;
    if (files.some((each) => each.name === file.name)) return;
    changeAndTell(
      { files: [...files, file], house: without(name) },
      `${file.name} was added beside your own rules.`,
    );
  }
  return (
    <section class="own" aria-label="House rules">
      <RuleForms />
      <Fold title="Ready-made rules" opens>
        {[...ours, ...strangers.map((name) => ({ name, about: "" }))].map(({ name, about }) => (
          <Tick
            key={name}
            checked={house.includes(name)}
            onTick={(on) => change({ house: on ? [...house, name] : without(name) })}
          >
            <b>{spaced(name)}</b> <small>{about}</small>
          </Tick>
        ))}
        <Problem text={errorAt("house")} />
      </Fold>
      <Fold title="Write your own in TOML" opens={!!rules}>
        <Select
          label="Start from"
          value=""
          onEdit={copy}
          choices={[["", "one of ours…"], ...ours.map(({ name }): Choice => [name, spaced(name)])]}
        />
        <Own field="rules" label="Your rules, in TOML" rows={10} />
        <TomlHelp />
      </Fold>
      <DroppedFiles kinds={["rules"]} />
      <Fold title="Switches" opens={changed.length > 0}>
        <div class="grid roomy">
          {switches.map((each) => (
            <Setting key={each.key} name={each.key} control={each} usual={usual[each.key] ?? ""} />
          ))}
        </div>
        <AlsoSet names={changed.filter((key) => !(key in values))} />
        <Problem text={errorAt("set")} />
      </Fold>
    </section>
  );
}
