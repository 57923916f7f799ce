/** The size of a value in a request's body. Two of the APIs send a tool's input as JSON inside a JSON string. */
export function wireBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value, (key, inner) => (key === "input" ? JSON.stringify(inner) : inner)));
}
