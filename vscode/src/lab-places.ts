/** Tells labs apart, as any number of them may have one name. */

import { sep } from "node:path";

/** The shortest end of a lab's path that no other lab's has, such as `east/lab`. */
export function placeOf(directory: string, directories: string[]): string {
  const others = directories.filter((other) => other !== directory);
  const parts = directory.split(sep);
  const ends = parts.map((_, index) => parts.slice(-index - 1).join(sep));
  return ends.find((end) => !others.some((other) => other.endsWith(sep + end))) ?? directory;
}
