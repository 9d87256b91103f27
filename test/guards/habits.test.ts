import { describe, expect, it } from "vitest";
import { findings, startTracker } from "./support/tracker.ts";

const PROJECT = "/projects/{id}";
const WRITES = [
  `PATCH ${PROJECT}`,
  `POST ${PROJECT}/tasks`,
  `DELETE ${PROJECT}/tasks/{taskId}`,
  `DELETE ${PROJECT}`,
];

/** Each habit sets up a tracker, and may take operations out of its document. */
const HABITS = {
  "allows one project for each account": (tracker) => {
    tracker.tamper = ({ target, account, scopes }) =>
      target === "POST /projects" &&
      scopes.includes("write") &&
      tracker.objects.some(({ owner }) => owner === account)
        ? [409, {}]
        : undefined;
  },
  "never frees a name": (tracker) => {
    const used = new Set();
    tracker.tamper = ({ method, body }, usual) => {
      if (method !== "POST") return;
      if (used.has(body.name)) return [409, {}];
      const answer = usual();
      if (answer[0] === 201) used.add(body.name);
      return answer;
    };
  },
  "answers a create with nothing": (tracker) => {
    tracker.tamper = ({ method }, usual) => (method === "POST" ? [usual()[0]] : undefined);
  },
  "shows an object only in its list": ({ document }) => {
    const { get, ...item } = document.paths[PROJECT];
    Object.assign(document.paths, { [PROJECT]: item, [`${PROJECT}/tasks/{taskId}`]: item });
  },
  "has no lists": ({ document }) => {
    for (const path of ["/projects", `${PROJECT}/tasks`]) delete document.paths[path].get;
  },
  "nests fields under attributes": (tracker) => {
    const nest = ({ id, ...attributes }) => ({ type: "thing", id: `${id}`, attributes });
    tracker.tamper = (_, usual) => {
      const [status, data] = usual();
      return [
        status,
        status < 204 ? { data: Array.isArray(data) ? data.map(nest) : nest(data) } : data,
      ];
    };
  },
  "counts writes, and quotes each request in its errors": (tracker) => {
    const versions = new Map();
    tracker.tamper = ({ method, url, body }, usual) => {
      const [status, data] = usual();
      if (status >= 400) return [status, { error: `Cannot ${method} ${url}`, body }];
      if (method === "PATCH") versions.set(data.id, (versions.get(data.id) ?? 0) + 1);
      return [status, data?.id ? { ...data, version: versions.get(data.id) ?? 0 } : data];
    };
  },
};

describe.each(Object.entries(HABITS))("an API that %s", (_, habit) => {
  it("is clean when mended, confirmed when open, and left with the fixtures alone", async () => {
    const tracker = await startTracker({ ids: "opaque" });
    habit(tracker);
    const directory = tracker.project();
    expect(findings(await tracker.probe(directory))).toEqual([]);
    tracker.open = WRITES;
    const result = await tracker.probe(directory, { only: ["cross_account_write"] });
    expect(findings(result).sort()).toEqual(
      WRITES.map((target) => `write ${target}: confirmed`).sort(),
    );
    expect(result.warnings).toBeUndefined();
    expect(tracker.objects).toHaveLength(3 + 4);
    expect(tracker.contents().join()).not.toContain("mdnyw");
  });
});

it.each([
  ["copy", (tracker, found, account) => tracker.add("project", account, found.fields)],
  ["take", (_, found, account) => Object.assign(found, { owner: account })],
])("deletes what an open action leaves in A, which would read as a leak: %s", async (_, act) => {
  const tracker = await startTracker({ ids: "opaque" });
  const action = `POST ${PROJECT}/transfer`;
  tracker.tamper = ({ target, params, account, scopes }) => {
    if (target !== action || !scopes.includes("write")) return;
    const found = tracker.objects.find(({ id }) => id === params[0]);
    const { id, fields } = act(tracker, found, account);
    return [200, { id, ...fields }];
  };
  const directory = tracker.project({ allowWrites: [action] });
  for (let runs = 0; runs < 2; runs += 1) {
    expect(findings(await tracker.probe(directory))).toEqual([`write ${action}: confirmed`]);
    expect(tracker.objects).toHaveLength(3 + 4);
  }
});

it("takes a soft delete behind a 404 for a change, and makes the fixture anew", async () => {
  const tracker = await startTracker();
  tracker.tamper = ({ target, account, params }) => {
    const project = tracker.objects.find(({ id }) => `${id}` === params[0]);
    if (target === `DELETE ${PROJECT}` && account === "a" && project?.owner === "b")
      project.fields.deletedAt = new Date().toISOString();
  };
  expect(findings(await tracker.probe())).toEqual([`write DELETE ${PROJECT}: confirmed`]);
  expect(tracker.contents().join()).not.toContain("deletedAt");
});
