/** A lab on disk as a Lab message. Every SDK must produce the same bytes, so nothing here parses YAML. */

import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

import { EveIacError, LabError, RequestError, systemCode } from "./errors.js";
import { ErrorCode, type Lab, type LabVariable } from "./generated/types.js";

const TOPOLOGY_FILE = "topology.yml";
const MANIFEST_FILE = ".eve-iac.yml";
const MAX_LAB_BYTES = 4 << 20;
const VARIABLE = /(?<=\$\{)[A-Za-z_][A-Za-z0-9_]*(?=\})/g;
/** Node has already put this in the place of bytes that were not UTF-8. */
const UNDECODABLE = "\ufffd";

/** The fields that name a lab in any request: `{ ...packed, node: "n_1" }`. */
export interface PackedLab {
  readonly lab: Lab;
}

export interface PackOptions {
  /** Takes the place of the process's environment. */
  env?: Record<string, string | undefined>;
}

/** Packs a lab directory, or a topology file of any name, with the environment variables that its files name. */
export function packLab(path: string | URL, { env = process.env }: PackOptions = {}): PackedLab {
  const given = path instanceof URL ? fileURLToPath(path) : path;
  // Not path.join, which would resolve ".." without following links.
  const topologyPath = isDirectory(given) ? `${given.replace(/\/$/, "")}/${TOPOLOGY_FILE}` : given;
  // A manifest's lab server knows the nodes.
  const topology = read(topologyPath) ?? (existsSync(`${given}/${MANIFEST_FILE}`) ? Buffer.alloc(0) : undefined);
  if (!topology) {
    const advice = `give a directory that holds ${TOPOLOGY_FILE}, or a topology file's path`;
    throw invalid(`${topologyPath} does not exist; ${advice}`);
  }
  const manifest = read(`${dirname(topologyPath)}/${MANIFEST_FILE}`) ?? Buffer.alloc(0);
  // A topology that is a symbolic link belongs to the directory that holds the link.
  const directory = realpathSync.native(dirname(topologyPath));
  if (directory.includes(UNDECODABLE)) throw invalid(`${directory} is not UTF-8; rename it`);

  const variables = namedVariables([topology, manifest], env);
  const variableBytes = Buffer.byteLength(variables.map(({ name, value }) => name + value).join(""));
  if (topology.length + manifest.length + variableBytes > MAX_LAB_BYTES) throw tooLarge(given);
  const lab: Lab = {
    name: basename(directory),
    directory,
    topology_file: basename(topologyPath),
    topology,
    manifest,
    variables,
    search_path: env.PATH ?? "",
  };
  // Logs and failed assertions print objects unasked, and this one holds secrets.
  Object.defineProperty(lab, inspect.custom, { value: () => `Lab { directory: ${inspect(directory)}, ... }` });
  return { lab };
}

/** Names a lab that is registered in the agent's configuration. */
export function registeredLab(name: string): PackedLab {
  const none = Buffer.alloc(0);
  return {
    lab: { name, directory: "", topology_file: "", topology: none, manifest: none, variables: [], search_path: "" },
  };
}

let lastKey = { place: "", key: "" };

/** Depends on where the lab is, and not on what it says. */
export function labKey(lab: Lab): string {
  const place = `${lab.directory || lab.name}\n${lab.topology_file}`;
  if (place !== lastKey.place) lastKey = { place, key: createHash("sha256").update(place).digest("hex").slice(0, 32) };
  return lastKey.key;
}

function namedVariables(files: Buffer[], env: Record<string, string | undefined>): LabVariable[] {
  const names = new Set(files.flatMap((file) => file.toString("latin1").match(VARIABLE) ?? []));
  return [...names].sort().flatMap((name) => {
    const value = env[name];
    // A name such as "constructor" finds something on every object.
    if (typeof value !== "string") return [];
    if (value.includes(UNDECODABLE)) throw invalid(`the variable ${name} is not UTF-8; export it again as text`);
    return [{ name, value }];
  });
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Undefined if there is no such file. */
function read(path: string): Buffer | undefined {
  try {
    const file = statSync(path);
    // Opening a FIFO would wait for a writer.
    if (!file.isFile()) throw invalid(`cannot read ${path}: it is not a regular file; check the path`);
    if (file.size > MAX_LAB_BYTES) throw tooLarge(path);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof EveIacError) throw error;
    if (["ENOENT", "ENOTDIR"].includes(systemCode(error))) return undefined;
    throw invalid(`cannot read ${path}: ${systemCode(error)}; check the path and its permissions`);
  }
}

function tooLarge(path: string): RequestError {
  const message = `the files and variables of ${path} exceed ${MAX_LAB_BYTES >> 20} MiB; split the lab`;
  return new RequestError(ErrorCode.LIMIT_EXCEEDED, message, true);
}

function invalid(message: string): LabError {
  return new LabError(ErrorCode.INVALID_LAB, message);
}
