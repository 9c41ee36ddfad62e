// Fails if the built client in ../static is not what the source builds.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { build } from "vite";

function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

const outDir = mkdtempSync(join(tmpdir(), "hermes-client-"));
await build({ logLevel: "warn", build: { outDir } });
const current = isDeepStrictEqual(contents(outDir), contents("../static"));
rmSync(outDir, { recursive: true });
if (!current) {
  console.error("../static is stale. Run `npm run build`.");
  process.exit(1);
}
