/** What comes just before the answer: the scene, and a way to the sides. */

import { described } from "../state/answers.ts";
import { sidesOf, swapped } from "../state/fleets.ts";
import { sidesIn } from "../state/request.ts";
import { change, changeAndTell, setup, start, view } from "../state/store.ts";
import { Button, errorAt, Problem } from "./fields.tsx";

function swap(): void {
  const { house, rules, files } = setup.value;
  const mayNameASide = house.length || rules.trim() || files.some((each) => each.kind === "rules");
  const text =
    "The sides were swapped. A ready-made or TOML rule for side a or b stays with that letter.";
  if (mayNameASide) changeAndTell(swapped(setup.value), text);
  else change(swapped(setup.value));
}

/** On a phone the sides come after the answer, so this leads to them. */
function showSides(): void {
  for (const each of document.querySelectorAll<HTMLDetailsElement>("details.sheet"))
    each.open = true;
  document.querySelector(".table")?.scrollIntoView();
}

export function Scenes() {
  const { scenes } = described.value;
  const { scene } = setup.value;
  const sides = sidesIn({ view: view.value, setup: setup.value });
  const cast = view.value === "encounter";
  const own = scene || (cast ? start.usual.scene : "");
  const plain = { name: "", about: "A scene says what counts as winning." };
  const choices = [...(cast ? [] : [plain]), ...scenes];
  if (!choices.some((each) => each.name === own)) choices.push({ name: scene, about: "" });
  return (
    <section class="scenes" aria-label="The scene and the sides">
      {sides.length > 1 && (
        <div class="buttons">
          <button type="button" class="to-sides" onClick={showSides}>
            {sidesOf(setup.value)}: stats
          </button>
          <Button label="Swap sides" act={swap} />
        </div>
      )}
      <fieldset class="chips">
        <legend class="unseen">Scene</legend>
        {choices.map(({ name }) => (
          <label key={name}>
            <input
              type="radio"
              name="scene"
              checked={name === own}
              onChange={() => change({ scene: name })}
            />
            {name || "plain rules"}
          </label>
        ))}
      </fieldset>
      <p class="note">{choices.find((each) => each.name === own)?.about}</p>
      <Problem text={errorAt("scene")} />
    </section>
  );
}
