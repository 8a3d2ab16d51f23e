import { described } from "../state/answers.ts";
import { type Setup, sideOf } from "../state/setup.ts";
import { change, replacing, setup } from "../state/store.ts";
import { AlsoSet, errorAt, Fold, Own, Problem, Select, Setting, spaced, Tick } from "./fields.tsx";

export function houseRulesInForce({ house, rules, set }: Setup): string[] {
  const switches = Object.entries(set).filter(([key, value]) => !sideOf(key) && value.trim());
  const own = rules.trim() ? ["your own"] : [];
  return [...house, ...own, ...switches.map(([key, value]) => `${key} = ${value}`)];
}

export function HouseRules() {
  const { house: ours, switches, values } = described.value;
  const { house, rules, set } = setup.value;
  const strangers = house.filter((name) => !ours.some((each) => each.name === name));
  const changed = Object.keys(set).filter((key) => !sideOf(key));
  const without = (name: string) => house.filter((each) => each !== name);
  function copy(name: string) {
    const text = ours.find((each) => each.name === name)?.text ?? "";
    const edit = () => change({ rules: text.replace(/^#.*\n/, ""), house: without(name) });
    if (rules.trim()) replacing(`Your rules were replaced by ${spaced(name)}.`, edit);
    else edit();
  }
  return (
    <section class="own" aria-label="House rules">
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
      <Fold title="Write your own" opens={!!rules}>
        <Select
          label="Start from"
          value=""
          onEdit={copy}
          choices={[["", "one of ours…"], ...ours.map((each) => each.name)]}
        />
        <Own field="rules" label="Your rules, in TOML" rows={10} />
      </Fold>
      <Fold title="Switches" opens={changed.length > 0}>
        <div class="grid roomy">
          {switches.map((each) => (
            <Setting key={each.key} name={each.key} control={each} usual={values[each.key] ?? ""} />
          ))}
        </div>
        <AlsoSet names={changed.filter((key) => !(key in values))} />
        <Problem text={errorAt("set")} />
      </Fold>
    </section>
  );
}
