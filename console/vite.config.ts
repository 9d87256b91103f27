import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

/** Three bundles from one set of views. Each holds React, so the package need not depend on it. */
export default defineConfig({
  root: "console",
  base: "./",
  plugins: [react()],
  define: { "process.env.NODE_ENV": JSON.stringify("production") },
  build: { emptyOutDir: true, copyPublicDir: false, reportCompressedSize: false },
  environments: {
    // The console. Its content security policy allows nothing inline.
    client: {
      build: {
        outDir: "../dist/console/app",
        assetsInlineLimit: 0,
        modulePreload: false,
        license: { fileName: "licenses.md" },
      },
    },
    // The script that a report carries.
    page: {
      consumer: "client",
      build: {
        outDir: "../dist/console/page",
        rolldownOptions: {
          input: "console/report/page.tsx",
          output: { format: "iife", entryFileNames: "page.js", comments: { legal: true } },
        },
      },
    },
    // What writes a report's markup, in Node.
    ssr: {
      resolve: { noExternal: true },
      build: {
        outDir: "../dist/console/markup",
        minify: true,
        rolldownOptions: { input: "console/report/markup.tsx" },
      },
    },
  },
});
