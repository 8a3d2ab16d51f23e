/** A view and its setup, as the end of an address: FORMAT, a dot, and deflated JSON in base 64. */

import { deflateSync, Inflate, strFromU8, strToU8 } from "fflate";
import * as v from "valibot";
import { fromBase64, toBase64 } from "./bytes.ts";
import { byPlace } from "./fleets.ts";
import { SetupSchema, VIEWS } from "./setup.ts";

const FORMAT = "1";
const MOST_BYTES = 16 << 20;
const STEP = 4096;
const Link = v.strictObject({
  view: v.picklist(VIEWS),
  setup: SetupSchema,
  opponents: v.optional(v.string(), ""),
});
/** `opponents` is the brief of an encounter or a voyage that was built. */
type Link = v.InferOutput<typeof Link>;

export class BadLink extends Error {}

export function written({ view, setup, opponents }: Link): string {
  const isSaid = (each: unknown) =>
    each && !(typeof each === "object" && !Object.keys(each).length);
  const said = Object.entries(byPlace(setup)).filter(([, each]) => isSaid(each));
  const json = JSON.stringify({
    view,
    setup: Object.fromEntries(said),
    ...(opponents && { opponents }),
  });
  const text = toBase64(deflateSync(strToU8(json), { level: 9 }));
  return `${FORMAT}.${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** A step at a time, as a short link can unpack to gigabytes. */
function inflated(bytes: Uint8Array): string {
  const whole = new Uint8Array(MOST_BYTES);
  let size = 0;
  const stream = new Inflate((part) => {
    if (size + part.length > MOST_BYTES) {
      throw new BadLink(`It unpacks to more than ${MOST_BYTES >> 20} MB, which is the limit.`);
    }
    whole.set(part, size);
    size += part.length;
  });
  for (let at = 0; at < bytes.length; at += STEP) {
    stream.push(bytes.subarray(at, at + STEP), at + STEP >= bytes.length);
  }
  return strFromU8(whole.subarray(0, size));
}

export function read(fragment: string): Link {
  // A chat program may take the full stop or the bracket after a link to be part of it.
  const [, format, body = ""] = /^(\d{1,6})\.([\w-]*)/.exec(fragment) ?? [];
  if (format && format !== FORMAT) {
    throw new BadLink(`It has format ${format}. Allowed: ${FORMAT}. It needs a later weathergage.`);
  }
  let data: unknown;
  try {
    data = JSON.parse(inflated(fromBase64(body.replaceAll("-", "+").replaceAll("_", "/"))));
  } catch (error) {
    throw error instanceof BadLink ? error : new BadLink("It is damaged, or was cut short.");
  }
  const found = v.safeParse(Link, data, { abortEarly: true });
  if (found.success) return found.output;
  const [issue] = found.issues;
  const wrong = `${v.getDotPath(issue) ?? "its content"}: ${issue.message}`.slice(0, 300);
  throw new BadLink(`It is damaged, or needs a later weathergage (${wrong}).`);
}
