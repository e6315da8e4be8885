/** The schemas accept the examples and the manual's files, and catch the usual slips. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Ajv } from "ajv";
import { parse } from "yaml";

import { ROOT } from "./sandbox.js";

const SCHEMA_BY_KEY = { nodes: "topology", steps: "run", eve: "manifest", gns3: "manifest" };

/** Undefined for a file of another kind. */
function faults(text: string): string | undefined {
  const file: Record<string, unknown> = parse(text);
  const [, name] = Object.entries(SCHEMA_BY_KEY).find(([key]) => key in file) ?? [];
  if (!name) return undefined;
  const ajv = new Ajv({ allowUnionTypes: true });
  const schema = JSON.parse(readFileSync(join(ROOT, `vscode/schemas/${name}.json`), "utf8"));
  return ajv.validate(schema, file) ? "" : ajv.errorsText();
}

function read(folder: string, pattern: RegExp): string[] {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => pattern.test(name)).map((name) => readFileSync(join(ROOT, folder, name), "utf8"));
}

test("good files pass", () => {
  const pages = read("docs", /^(?!agent).*\.md$/);
  const blocks = pages.flatMap((page) => page.match(/(?<=```yaml\n)[^`]+/g) ?? []);
  const unquoted = "steps: [{send: 0123}, {send: true}, {expect: a, optional: yes}]";
  const checked = [...read("examples", /\.ya?ml$/), ...blocks, unquoted].map(faults).filter((f) => f !== undefined);
  assert.ok(checked.length > 10);
  assert.deepEqual(checked.filter(Boolean), []);
});

test("slips are caught", () => {
  for (const text of [
    "steps: [{sned: a}]",
    "steps: [{send: }]",
    "steps: [{expect: a, timeout_ms: 600001}]",
    "steps: [{expect: a, answers: [{send: b}]}]",
    "nodes: {a: {console: 'http://a'}}",
    "nodes: {a: {enter: return}}",
    "nodes: {a: {ssh: {keyfile: a}}}",
    "nodes: [a]",
    "gns3: {lab: a}",
  ])
    assert.ok(faults(text), text);
});
