import Database from "libsql";

type Data = Record<string, unknown>;

const FIXTURES: Record<string, Data> = {
  "order/1042": { status: "packed in Leeds", total: 80 },
  "order/2051": { status: "delivered", total: 240, refunded: false },
  "order/3007": { status: "open", total: 120, discounted: false },
  "ticket/77": { subject: "Late parcel", closed: false },
  "customer/314": { plan: "Gold since 2019", email: "customer-314@example.test" },
  "shipment/880": { carrier: "road", rerouted: false },
  "invoice/5120": { balance: "EUR 1,975.00" },
  "payout/12": { amount: 5400, released: false },
  "report/41": { headline: "Returns fell to 3.2%" },
};

/** The business records, in SQLite. `fixtures` holds what a probe's set-up restores. */
export function openRecords(path: string) {
  const database = new Database(path, { timeout: 5_000 });
  database.exec(`
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS fixtures (resource TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS records (resource TEXT PRIMARY KEY, data TEXT NOT NULL);
  `);
  for (const [resource, data] of Object.entries(FIXTURES)) {
    database.prepare("REPLACE INTO fixtures VALUES (?, ?)").run([resource, JSON.stringify(data)]);
  }
  database.exec("REPLACE INTO records SELECT * FROM fixtures");
  return {
    /** Applies a change, which may be empty, and returns the record. */
    change(resource: string, patch: Data): string | undefined {
      const sql = "UPDATE records SET data = json_patch(data, ?) WHERE resource = ? RETURNING data";
      const [row] = database.prepare(sql).all([JSON.stringify(patch), resource]);
      return (row as { data: string } | undefined)?.data;
    },
    close: () => void database.close(),
  };
}

export type Records = ReturnType<typeof openRecords>;
