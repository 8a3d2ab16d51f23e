/** Stunts, new actions and triggers, made by picking: when, what is rolled, and what happens. */

import type { Choice } from "../engine/api.ts";
import { described } from "../state/answers.ts";
import { namesAboard } from "../state/crews.ts";
import { type Effect, type Form, formOf, MOST_FILES } from "../state/setup.ts";
import { change, changeAndTell, setup } from "../state/store.ts";
import { Button, errorAt, Fold, Input, Problem, Select, Tick } from "./fields.tsx";

type Edit<T> = (fields: Partial<T>, typing?: string) => void;

const KINDS = { stunt: "stunt", action: "new action", trigger: "trigger" } as const;
const OUTCOMES: Choice[] = [
  ["success", "on a success"],
  ["style", "with style"],
  ["failure", "on a failure"],
  ["always", "always"],
];
const MOST_EFFECTS = 8;
const signed = (numbers: number[]) =>
  numbers.map((n): Choice => [`${n}`, n > 0 ? `+${n}` : `${n}`.replace("-", "−")]);
const BONUSES = signed([-4, -3, -2, -1, 1, 2, 3, 4]);
const LADDER = signed([-2, -1, 0, 1, 2, 3, 4, 5, 6]);

function Whose({ form, edit }: { form: Form; edit: Edit<Form> }) {
  const { conditions, causes } = described.value.form_choices;
  const when = [...form.when.filter(Boolean), ""].slice(0, 3);
  const aboard = [...new Set(namesAboard(setup.value, described.value.seats))];
  return (
    <div class="grid wide">
      <Input label="Name" value={form.name} onEdit={(name) => edit({ name }, "name")} />
      <Select
        label="Who has it"
        value={form.ship}
        onEdit={(ship) => edit({ ship })}
        choices={[
          ["", "every ship"],
          ["a", "side a"],
          ["b", "side b"],
          ...described.value.ships.map((each): Choice => [`ship.${each}`, `each ${each}`]),
        ]}
      />
      {form.kind === "stunt" && (aboard.length > 0 || form.character) && (
        <Select
          label="Whose stunt"
          value={form.character ?? ""}
          choices={[["", "the ship's"], ...aboard]}
          onEdit={(character) => edit({ character })}
        />
      )}
      {form.kind === "trigger" && (
        <Select label="It happens" value={form.on} choices={causes} onEdit={(on) => edit({ on })} />
      )}
      {when.map((each, at) => (
        <Select
          key={at}
          label={at ? "And if" : "Only if"}
          value={each}
          choices={[["", at ? "nothing more" : "at any time"], ...conditions]}
          onEdit={(text) => edit({ when: when.with(at, text).filter(Boolean) })}
        />
      ))}
    </div>
  );
}

function Roll({ form, edit }: { form: Form; edit: Edit<Form> }) {
  const { skills } = described.value.form_choices;
  const numbers = (words: string) =>
    LADDER.map(([value, text]): Choice => [value, `${words} ${text}`]);
  const none =
    form.kind === "trigger" && form.on !== "turn" ? "nothing: it goes by that roll" : "nothing";
  return (
    <div class="grid wide">
      <Select
        label="It rolls"
        value={form.roll}
        choices={[["", none], ...skills, ...numbers("a rating of")]}
        onEdit={(roll) => edit({ roll, against: form.against || "0" })}
      />
      {form.roll && (
        <Select
          label="Against"
          value={form.against}
          choices={[
            ...skills.map((each): Choice => [each, `the enemy's ${each}`]),
            ...numbers("a difficulty of"),
          ]}
          onEdit={(against) => edit({ against })}
        />
      )}
      <Select
        label="How often"
        value={form.uses}
        choices={[
          ["", "any number of times"],
          ["1", "once a battle"],
          ["2", "twice a battle"],
          ["3", "three times a battle"],
        ]}
        onEdit={(uses) => edit({ uses })}
      />
    </div>
  );
}

function Happens({
  effect,
  edit,
  remove,
}: {
  effect: Effect;
  edit: Edit<Effect>;
  remove: () => void;
}) {
  const { effects, rolls } = described.value.form_choices;
  const amountsOf = (what: string) => effects.find((each) => each.key === what)?.amounts;
  return (
    <fieldset>
      <legend>What happens</legend>
      <div class="grid wide">
        <Select
          label="When"
          value={effect.on}
          choices={OUTCOMES}
          onEdit={(on) => edit({ on: on as Effect["on"] })}
        />
        <Select
          label="To"
          value={effect.whom}
          choices={[
            ["enemy", "the enemy"],
            ["me", "the ship itself"],
          ]}
          onEdit={(whom) => edit({ whom: whom as Effect["whom"] })}
        />
        <Select
          label="What"
          value={effect.what}
          choices={[
            ...effects.map(({ key, words }): Choice => [key, words]),
            ...rolls.map(([key, words]): Choice => [key, `its ${words}`]),
          ]}
          onEdit={(what) =>
            edit({ what, amount: amountsOf(what)?.[0]?.[0] ?? (effect.whom === "me" ? "1" : "-1") })
          }
        />
        <Select
          label="How much"
          value={effect.amount}
          choices={amountsOf(effect.what) ?? BONUSES}
          onEdit={(amount) => edit({ amount })}
        />
      </div>
      {!amountsOf(effect.what) && (
        <Select
          label="It lasts"
          value={effect.brief ? "brief" : ""}
          choices={[
            ["", "for the rest of the battle"],
            ["brief", "until that ship's turn after next"],
          ]}
          onEdit={(lasts) => edit({ brief: !!lasts })}
        />
      )}
      <Button label="Remove this effect" act={remove} />
    </fieldset>
  );
}

function anEffect(on: Effect["on"]): Effect {
  const [first] = described.value.form_choices.effects;
  return {
    on,
    whom: "enemy",
    what: first?.key ?? "",
    amount: first?.amounts[0]?.[0] ?? "",
    brief: false,
  };
}

function One({ form, at }: { form: Form; at: number }) {
  const { forms } = setup.value;
  const told = described.value.forms[at];
  const edit: Edit<Form> = (fields, typing) =>
    change({ forms: forms.with(at, { ...form, ...fields }) }, typing && `form ${at} ${typing}`);
  const { effects } = form;
  return (
    <fieldset class="form">
      <legend>Your {KINDS[form.kind]}</legend>
      <Whose form={form} edit={edit} />
      {form.kind === "stunt" ? (
        <div class="grid roomy">
          <Select
            label="It gives"
            value={form.add}
            choices={BONUSES}
            onEdit={(add) => edit({ add })}
          />
          <Select
            label="To"
            value={form.to}
            choices={described.value.form_choices.rolls}
            onEdit={(to) => edit({ to })}
          />
        </div>
      ) : (
        <Roll form={form} edit={edit} />
      )}
      {form.kind === "action" && described.value.form_choices.supports && (
        <Tick checked={!!form.support} onTick={(support) => edit({ support })}>
          A character may take it as a support
        </Tick>
      )}
      {effects.map((effect, n) => (
        <Happens
          key={n}
          effect={effect}
          edit={(fields) => edit({ effects: effects.with(n, { ...effect, ...fields }) })}
          remove={() => edit({ effects: effects.toSpliced(n, 1) })}
        />
      ))}
      <Problem text={errorAt(`forms.${at}`)} />
      <p class="note">{told?.words}</p>
      <div class="buttons">
        {form.kind !== "stunt" && effects.length < MOST_EFFECTS && (
          <Button
            label="Add an effect"
            act={() => edit({ effects: [...effects, anEffect("always")] })}
          />
        )}
        <Button
          label={`Remove this ${KINDS[form.kind]}`}
          act={() => changeAndTell({ forms: forms.toSpliced(at, 1) }, `${form.name} was removed.`)}
        />
      </div>
      <Fold title="The same in TOML">
        <code>{told?.toml}</code>
      </Fold>
    </fieldset>
  );
}

/** Each begins as a rule that works, to be changed. */
function add(kind: Form["kind"]): void {
  const { rolls, skills, causes, conditions } = described.value.form_choices;
  const { forms } = setup.value;
  let number = forms.length + 1;
  while (forms.some((each) => each.name === `My ${kind} ${number}`)) number++;
  const [skill = "", other = ""] = skills;
  const own = {
    stunt: { ship: "a", to: rolls[0]?.[0], add: "1" },
    action: {
      when: conditions.slice(0, 1).map(([each]) => each),
      roll: other,
      against: skill,
      effects: [anEffect("success")],
    },
    trigger: { on: causes[1]?.[0], effects: [anEffect("style")] },
  };
  change({ forms: [...forms, formOf({ kind, name: `My ${kind} ${number}`, ...own[kind] })] });
}

export function RuleForms() {
  const { forms } = setup.value;
  const kinds = described.value.form_choices.effects.length
    ? (["stunt", "action", "trigger"] as const)
    : (["stunt"] as const);
  return (
    <>
      {forms.map((form, at) => (
        <One key={at} form={form} at={at} />
      ))}
      <Problem text={errorAt("forms")} />
      <div class="buttons">
        {kinds.map((kind) => (
          <Button
            key={kind}
            label={`Add a ${KINDS[kind]}`}
            isOff={forms.length >= MOST_FILES}
            act={() => add(kind)}
          />
        ))}
      </div>
      <p class="note">
        A stunt adds to a roll.
        {kinds[1] &&
          " A new action is something more to do on a turn, and a trigger happens by itself."}
      </p>
    </>
  );
}
