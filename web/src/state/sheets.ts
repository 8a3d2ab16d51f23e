/** Characters' sheets that are dropped on a crew list. */

import { whatWentWrong } from "./answers.ts";
import { type Berth, crewAt, placeOf, withCrew } from "./crews.ts";
import { characterIn } from "./files.ts";
import { placesIn } from "./fleets.ts";
import type { Message } from "./messages.ts";
import type { Character } from "./setup.ts";
import { change, openId, setup } from "./store.ts";

/** A sheet takes the place of anyone of its name. It gives what to tell the visitor, a line for each thing. */
export async function takeAboard(
  files: File[],
  berth: Berth,
  usual: Character[],
  most: number,
): Promise<Message> {
  const [said, errors]: [string[], string[]] = [[], []];
  const whereNow = () => `${openId.value} ${placesIn(setup.value[berth.side])[berth.place]?.ship}`;
  const where = whereNow();
  const sheets = [];
  for (const file of files) {
    try {
      sheets.push({ file: file.name, ...(await characterIn(file)) });
    } catch (error) {
      errors.push(whatWentWrong(error));
    }
  }
  if (whereNow() !== where) {
    return { text: "", errors: ["The ship was changed meanwhile. Drop the sheets again."] };
  }
  let crew = crewAt(setup.value, berth) ?? usual;
  for (const { file, character, notices } of sheets) {
    const at = placeOf(crew, character.name);
    if (at < 0 && crew.length >= most) {
      errors.push(`${file} was left out, as a ship has at most ${most} characters.`);
      continue;
    }
    crew = at < 0 ? [...crew, character] : crew.with(at, character);
    const how = at < 0 ? "came aboard, from" : "was aboard already, and is now as in";
    said.push(`${character.name} ${how} ${file}.`, ...notices);
  }
  if (said.length) change(withCrew(setup.value, berth, crew));
  return { text: said.join("\n") || "The crew is as it was.", errors };
}
