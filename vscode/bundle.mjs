// Bundles the extension and the SDK into dist/, beside the licences of the packages that went in.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  tsconfig: "tsconfig.json",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

/** @param {string} directory @returns {string} */
function notice(directory) {
  const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, "utf8"));
  const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(`${directory}/${file}`, "utf8"));
  return [`==== ${name} ${version}: ${license}`, ...texts].join("\n\n");
}

const directories = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
);
writeFileSync("dist/third-party-licences.txt", [...new Set(directories)].sort().map(notice).join("\n\n"));
