import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../static",
    emptyOutDir: true,
    // The content security policy allows no inline font.
    assetsInlineLimit: 0,
    license: { fileName: "licences.md" },
    rolldownOptions: {
      // Libraries change rarely. In a file of their own they stay cached, and are stored in Git once.
      output: { codeSplitting: { groups: [{ name: "libraries", test: /node_modules/ }] } },
      onLog: (level, log, handle) => log.code === "MODULE_LEVEL_DIRECTIVE" || handle(level, log),
    },
  },
});
