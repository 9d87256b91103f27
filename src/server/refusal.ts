type Status = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 422 | 429 | 503;

/** Why a caller's request is not met. REST answers it as a problem, and MCP as a tool error. */
export class Refusal extends Error {
  readonly status: Status;
  readonly headers: Record<string, string>;

  constructor(status: Status, detail: string, headers: Record<string, string> = {}) {
    super(detail);
    this.status = status;
    this.headers = headers;
  }
}
