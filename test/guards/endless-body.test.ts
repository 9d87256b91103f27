import { expect, it } from "vitest";
import { startTracker } from "./support/tracker.ts";

it("waits the whole time-out for an endless body only once", async () => {
  const target = "GET /projects/{id}/tasks";
  const tracker = await startTracker({
    tamper(request, usual, response) {
      if (request.target !== target || request.account !== "a" || usual()[0] !== 200)
        return undefined;
      response.writeHead(200).write("[");
      return [];
    },
  });
  const { results } = await tracker.probe(tracker.project({ timeout: "2s" }));
  const list = results.find(({ id }) => id === `cross_account_list:${target}`);
  expect(list.verdict).toBe("inconclusive");
  expect(list.actual).toContain("no end to the body within 0.5 s");
});
