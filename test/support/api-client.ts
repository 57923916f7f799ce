/** Paths are under /api/v1. A string or bytes are sent as they are, and any other body as JSON. */
export function apiClient(url: string, credentials: Record<string, string> = {}) {
  const sender =
    (method: string) =>
    async (path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const response = await fetch(`${url}/api/v1${path}`, {
        method,
        headers: { ...credentials, ...(body !== undefined && { "content-type": "application/json" }), ...headers },
        body: typeof body === "string" || ArrayBuffer.isView(body) ? body : JSON.stringify(body),
      });
      const text = await response.text();
      return { status: response.status, body: text ? JSON.parse(text) : null, headers: response.headers };
    };
  return {
    get: sender("GET"),
    post: sender("POST"),
    put: sender("PUT"),
    patch: sender("PATCH"),
    delete: sender("DELETE"),
  };
}
