import { effect } from "@preact/signals";
import { render } from "preact";
import { isLoaded, keepAnswering } from "./state/answers.ts";
import { takeDrops } from "./state/files.ts";
import { keepWork } from "./state/store.ts";
import { App, isOffline } from "./ui/App.tsx";
import "./style.css";

keepWork();
keepAnswering();
takeDrops();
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
