import { effect } from "@preact/signals";
import { render } from "preact";
import { isLoaded, keepAnswering } from "./state/answers.ts";
import { moveFirstRelease, openLink } from "./state/arrivals.ts";
import { takeDrops } from "./state/files.ts";
import { openShelf } from "./state/shelf.ts";
import { keepOwnWork, resume } from "./state/store.ts";
import { App, isOffline } from "./ui/App.tsx";
import "./style.css";

takeDrops();
await openShelf(keepOwnWork);
const { hash } = location;
resume();
moveFirstRelease();
openLink(hash);
addEventListener("hashchange", () => openLink(location.hash));
keepAnswering();
render(<App />, document.getElementById("app") as HTMLElement);

// Only once the engine is in the browser's cache, or it would be fetched twice.
effect(() => {
  if (!isLoaded.value || !("serviceWorker" in navigator)) return;
  navigator.serviceWorker
    .register("sw.js")
    .then(() => navigator.serviceWorker.ready)
    .then(() => {
      isOffline.value = true;
    }, console.warn);
});
