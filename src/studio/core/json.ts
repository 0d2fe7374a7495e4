// Reading the JSON files in which landmarks and weights are saved.
export type Fields = Record<string, unknown>;

const MOST_MEBIBYTES = 16;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isMeshId(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{64}$/.test(value);
}

/** Loading a file without a field that it has would give another result than the API does. */
export function refuseOtherFields(fields: Fields, known: readonly string[], where: string): void {
  const other = Object.keys(fields).find((name) => !known.includes(name));
  if (other !== undefined) throw new Error(`${where} has "${other}", for which the studio has no control.`);
}

/** Undefined if the file is not JSON, which leaves it to the server to say what it is. */
export async function readJsonFile(file: File): Promise<unknown> {
  if (file.size > MOST_MEBIBYTES * 2 ** 20)
    throw new Error(`Landmarks and weights can have ${MOST_MEBIBYTES} MiB. If this is a mesh, use Open.`);
  const text = await file.text();
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
