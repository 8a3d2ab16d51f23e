import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import { engine } from "./build/engine.ts";

export default defineConfig({
  base: "./",
  worker: { format: "es" },
  build: { license: { fileName: "licences.txt" }, chunkSizeWarningLimit: 600 },
  plugins: [
    engine(),
    // A new release takes over once the last tab has closed, so no open page loses its engine.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*"],
        dontCacheBustURLsMatching: /^(assets|engine-)/,
        maximumFileSizeToCacheInBytes: 16 << 20,
        inlineWorkboxRuntime: true,
        clientsClaim: true,
        navigateFallback: null,
        ignoreURLParametersMatching: [/.*/],
      },
    }),
  ],
});
