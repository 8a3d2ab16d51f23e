import { defineConfig } from "vitest/config";

const start = { systems: [{ name: "fate", ships: ["sloop", "galleon"] }] };

export default defineConfig({
  plugins: [
    {
      // The build makes this module by running Python, of which the page's state needs nothing.
      name: "engine",
      resolveId: (id) => (id === "virtual:engine" ? id : null),
      load: (id) =>
        id === "virtual:engine" ? `export default ${JSON.stringify({ start })}` : null,
    },
  ],
  test: {
    include: ["tests/state/*.test.ts"],
    environment: "happy-dom",
    setupFiles: ["fake-indexeddb/auto"],
  },
});
