import { useState } from "preact/hooks";
import { built } from "../state/answers.ts";
import { download } from "../state/files.ts";
import { written } from "../state/link.ts";
import type { Request } from "../state/setup.ts";
import { setup, view } from "../state/store.ts";

const LONG_LINK = 2000; // what some chat programs allow

export function CopyLink() {
  const [made, setMade] = useState<(Request & { link: string; copied: boolean }) | null>(null);
  async function copy() {
    const request = { view: view.value, setup: setup.value };
    const link = `${location.origin}${location.pathname}#${written({ ...request, opponents: built.value?.brief ?? "" })}`;
    const copied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    setMade({ ...request, link, copied });
  }
  return (
    <>
      <button type="button" onClick={copy}>
        Copy link
      </button>
      <div class="link" role="status">
        {made?.setup === setup.value && made.view === view.value && (
          <label>
            {made.copied ? "Copied." : "Copy this link."} It holds the whole setup
            {built.value && ", and these opponents"}.{" "}
            {made.link.length > LONG_LINK && "It is long, so some chat programs may cut it short."}
            <input readonly value={made.link} onFocus={(event) => event.currentTarget.select()} />
          </label>
        )}
      </div>
    </>
  );
}

/** With nothing `kept` there is no result, and only the setup to take. */
export function Downloads({ request, kept }: { request: Request; kept: string }) {
  const forms = {
    ...(kept && { json: "Result as JSON", csv: "Result as CSV" }),
    zip: "Setup as files",
  };
  return (
    <div class="buttons">
      {Object.entries(forms).map(([form, label]) => (
        <button key={form} type="button" onClick={() => download(request, kept, form)}>
          {label}
        </button>
      ))}
    </div>
  );
}
