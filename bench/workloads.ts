/** The work that is timed. Constants change from run to run, so nothing can be answered from a cache. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type DataFile, type Rows, type Statement, type Target, textFor } from "./targets/target.ts";
import { TPCH_QUERIES } from "./tpch/queries.ts";
import { tpchTables } from "./tpch/tables.ts";

/** Done once for each target, before the first workload that needs it. */
export type Fixture = (target: Target) => Promise<unknown>;

export interface Workload {
  readonly name: string;
  readonly runs: number;
  readonly needs?: readonly Fixture[];
  /** Rows that it returns must be those that DuckDB returns for the same run. */
  run(target: Target, run: number): Promise<unknown>;
  /** For work that writes: run once afterwards, and compared likewise. */
  readonly check?: Statement;
}

export interface Sizes {
  readonly rowsPerDay: number;
  readonly tpchScale: number;
  readonly folder: string;
}

const both = (googlesql: string, duckdb: string): Statement => ({ googlesql, duckdb });

const statements =
  (...list: Statement[]): Fixture =>
  async (target) => {
    for (const statement of list) await target.query(statement);
  };

const dayOf = (run: number): string => new Date(Date.UTC(2023, 0, 2 + ((run * 37) % 360))).toISOString().slice(0, 10);

const EVENT = "(ts TIMESTAMP, user_id INT64, kind STRING, amount FLOAT8, path STRING)";
const eventTable = (name: string): Statement =>
  both(
    `CREATE TABLE ${name} ${EVENT.replace("FLOAT8", "FLOAT64")} PARTITION BY DATE(ts)`,
    `CREATE TABLE ${name} ${EVENT}`,
  );

const event = (at: number, time: number): Record<string, unknown> => ({
  ts: new Date(time).toISOString().replace(/\.\d+/, ""),
  user_id: (at * 7919) % 50_000,
  kind: `kind${at % 7}`,
  amount: (at % 1000) / 4,
  path: `/catalogue/item/${at % 9973}`,
});

export function small(): Workload[] {
  const numbers = both("UNNEST(GENERATE_ARRAY(1, 1000)) AS n", "range(1, 1001) AS r(n)");
  const from = (sql: (source: string) => string): Statement =>
    both(sql(textFor(numbers, "googlesql")), sql(textFor(numbers, "duckdb")));
  const needs = [
    statements(
      from(
        (source) =>
          `CREATE TABLE b.orders AS SELECT n AS id, MOD(n * 31, 50) AS customer, MOD(n * 17, 400) AS total FROM ${source}`,
      ),
      from(
        (source) =>
          `CREATE TABLE b.customers AS SELECT n - 1 AS id, CONCAT('name', CAST(n AS STRING)) AS name FROM ${source} WHERE n <= 50`,
      ),
    ),
  ];
  const views = statements(
    "CREATE VIEW b.named AS SELECT name, total FROM b.orders JOIN b.customers ON customers.id = customer",
    "CREATE VIEW b.totals AS SELECT name, SUM(total) AS spent FROM b.named GROUP BY name",
  );
  const ranked = (
    run: number,
  ): string => `SELECT orders.id, name, RANK() OVER (PARTITION BY customer ORDER BY total DESC) AS place
    FROM b.orders JOIN b.customers ON customers.id = customer WHERE total != ${run} ORDER BY orders.id`;
  const client = async (target: Target, first: number): Promise<Rows> => {
    let rows: Rows = [];
    for (let run = first; run < first + 10; run++) rows = await target.query(ranked(run));
    return rows;
  };
  return [
    { name: "Constant query", runs: 300, run: (target, run) => target.query(`SELECT ${run} + 1 AS n`) },
    {
      name: "Constant query that needs the engine",
      runs: 300,
      run: (target, run) => target.query(`SELECT LENGTH('row ${run}') AS n`),
    },
    { name: "Join and window over 1,000 rows", runs: 60, needs, run: (target, run) => target.query(ranked(run)) },
    {
      name: "The same, 8 clients x 10",
      runs: 3,
      needs,
      run: async (target, run) =>
        (await Promise.all(Array.from({ length: 8 }, (_, at) => client(target, run + at * 10)))).flat(),
    },
    {
      name: "Two views deep",
      runs: 60,
      needs: [...needs, views],
      run: (target, run) => target.query(`SELECT name, spent FROM b.totals WHERE spent > ${run} ORDER BY name`),
    },
    {
      name: "One-row INSERT",
      runs: 150,
      needs: [statements("CREATE TABLE b.notes (id INT64, note STRING)")],
      run: async (target, run) =>
        void (await target.query(`INSERT INTO b.notes (id, note) VALUES (${run}, 'note ${run}')`)),
      check: "SELECT COUNT(*), SUM(id) FROM b.notes",
    },
    {
      name: "A whole test",
      runs: 40,
      async run(target, run) {
        const dataset = `test${run}`;
        await target.createDataset(dataset);
        await target.query(`CREATE TABLE ${dataset}.t (id INT64, name STRING, day DATE)`);
        await target.query(
          `INSERT INTO ${dataset}.t VALUES (1, 'a', DATE '2023-01-01'), (2, 'b', DATE '2023-01-02'), (${run + 3}, 'c', NULL)`,
        );
        await target.query(`UPDATE ${dataset}.t SET name = 'z' WHERE id = 2`);
        const rows = await target.query(`SELECT id, name, day FROM ${dataset}.t ORDER BY id`);
        await target.dropDataset(dataset);
        return rows;
      },
    },
    {
      name: "A script of five statements",
      runs: 30,
      needs,
      run(target, run) {
        const body = (
          least: string,
        ): string => `CREATE OR REPLACE TABLE b.work AS SELECT * FROM b.orders WHERE total > ${least};
          DELETE FROM b.work WHERE customer = ${run}; SELECT COUNT(*), SUM(total) FROM b.work`;
        const mean = "(SELECT MIN(total) + 100 FROM b.orders)";
        return target.query(
          both(
            `DECLARE least INT64; SET least = ${mean}; ${body("least")}`,
            `SET VARIABLE least = ${mean}; ${body("getvariable('least')")}`,
          ),
        );
      },
    },
  ];
}

function ingestion({ folder }: Sizes): Workload[] {
  const total = (table: string): string => `SELECT COUNT(*), SUM(user_id), SUM(amount) FROM ${table}`;
  const batch = Array.from({ length: 500 }, (_, at) => event(at, Date.now()));
  const loading = (
    label: string,
    format: DataFile["format"],
    line: (row: Record<string, unknown>) => string,
  ): Workload => {
    const [path, table] = [join(folder, label), `b.from_${label.toLowerCase()}`];
    const rows = (): string[] =>
      Array.from({ length: 200_000 }, (_, at) => `${line(event(at, Date.UTC(2023, 0) + at * 5000))}\n`);
    return {
      name: `Load 200,000 rows, ${label}`,
      runs: 5,
      needs: [
        async () => writeFileSync(path, (format === "CSV" ? `${Object.keys(event(0, 0))}\n` : "") + rows().join("")),
        statements(eventTable(table)),
      ],
      run: (target) => target.load(table, { path, format }),
      check: total(table),
    };
  };
  return [
    {
      name: "insertAll of 500 rows",
      runs: 60,
      needs: [statements(eventTable("b.streamed"))],
      run: (target) => target.insertAll("b.streamed", batch),
      check: total("b.streamed"),
    },
    loading("JSON", "NEWLINE_DELIMITED_JSON", (row) => JSON.stringify(row)),
    loading("CSV", "CSV", (row) => Object.values(row).join()),
  ];
}

function large({ rowsPerDay }: Sizes): Workload[] {
  const columns = (
    ts: string,
  ): string => `${ts} AS ts, MOD(n * 7919, 50000) AS user_id, CONCAT('kind', CAST(MOD(n, 7) AS STRING)) AS kind,
    MOD(n, 1000) / 4 AS amount, CONCAT('/catalogue/item/', CAST(MOD(n, 9973) AS STRING)) AS path`;
  const step = Math.floor(86_400e6 / rowsPerDay);
  const start = Date.UTC(2023, 0) * 1000;
  const generated = (name: string): Statement =>
    both(
      `CREATE OR REPLACE TABLE ${name} PARTITION BY DATE(ts) AS SELECT ${columns(`TIMESTAMP_MICROS(${start} + n * ${step})`)}
        FROM (SELECT d * ${rowsPerDay} + r AS n FROM UNNEST(GENERATE_ARRAY(0, 364)) AS d, UNNEST(GENERATE_ARRAY(0, ${rowsPerDay - 1})) AS r)`,
      `CREATE OR REPLACE TABLE ${name} AS SELECT ${columns(`make_timestamp(${start} + n * ${step})`)} FROM range(${365 * rowsPerDay}) AS r(n)`,
    );
  const needs = [statements(generated("b.events"))];
  const clustered = statements(
    both(
      "CREATE TABLE b.by_user CLUSTER BY user_id AS SELECT * FROM b.events",
      "CREATE TABLE b.by_user AS FROM b.events ORDER BY user_id",
    ),
  );
  const summary = (table: string, where: string): string =>
    `SELECT kind, COUNT(*), SUM(amount) FROM ${table} WHERE ${where} GROUP BY kind ORDER BY kind`;
  const between = (from: string, hours: number): string => `ts >= ${from} AND ts < ${from} + INTERVAL ${hours} HOUR`;
  const day = (run: number): string => between(`TIMESTAMP '${dayOf(run)}'`, 24);
  const shards: Fixture = async (target) => {
    for (let at = 0; at < 365 && target.dialect === "googlesql"; at++) {
      const date = new Date(Date.UTC(2023, 0, 1 + at)).toISOString().slice(0, 10);
      await target.query(
        `CREATE TABLE b.shard_${date.replaceAll("-", "")} AS SELECT * FROM b.events WHERE ${between(`TIMESTAMP '${date}'`, 24)}`,
      );
    }
  };
  const merge = (
    run: number,
  ): string => `MERGE INTO b.events AS t USING (SELECT ts, user_id FROM b.events WHERE ${day(run)} AND user_id < 5000) AS s
    ON t.ts = s.ts AND ${day(run).replaceAll("ts ", "t.ts ")} WHEN MATCHED THEN UPDATE SET amount = t.amount + 1
    WHEN NOT MATCHED THEN INSERT (ts, user_id) VALUES (s.ts, s.user_id)`;
  const sum = "SELECT COUNT(*), SUM(amount) FROM b.events";
  const fromTable = (name: string, selected: (run: number) => string): Workload => ({
    name,
    runs: 3,
    needs,
    async run(target, run) {
      const create = (layout: string): string =>
        `CREATE OR REPLACE TABLE b.made ${layout} AS SELECT ${selected(run)} FROM b.events`;
      await target.query(both(create("PARTITION BY DATE(ts)"), create("")));
    },
    check: "SELECT COUNT(*), SUM(user_id) FROM b.made",
  });
  return [
    {
      name: "CREATE TABLE AS, large",
      runs: 3,
      run: async (target) => void (await target.query(generated("b.made"))),
      check: "SELECT COUNT(*), SUM(user_id) FROM b.made",
    },
    fromTable("CREATE TABLE AS, a plain copy", () => "*"),
    fromTable(
      "CREATE TABLE AS, one column changed",
      (run) => `ts, user_id + ${run + 1} AS user_id, kind, amount, path`,
    ),
    {
      name: "Scan every day",
      runs: 15,
      needs,
      run: (target, run) => target.query(summary("b.events", `user_id != ${run}`)),
    },
    {
      name: "One day, by DATE(ts)",
      runs: 30,
      needs,
      run: (target, run) =>
        target.query(both(summary("b.events", `DATE(ts) = '${dayOf(run)}'`), summary("b.events", day(run)))),
    },
    {
      name: "One day, in a named zone",
      runs: 30,
      needs,
      run: (target, run) =>
        target.query(
          both(
            summary("b.events", `DATE(ts, 'Asia/Tokyo') = '${dayOf(run)}'`),
            summary("b.events", between(`TIMESTAMP '${dayOf(run)}' - INTERVAL 9 HOUR`, 24)),
          ),
        ),
    },
    {
      name: "One key of a clustered table",
      runs: 30,
      needs: [...needs, clustered],
      run: (target, run) => target.query(summary("b.by_user", `user_id = ${(run * 1543) % 50_000}`)),
    },
    {
      name: "Fetch 100,000 rows",
      runs: 5,
      needs,
      async run(target, run) {
        const rows =
          await target.query(`SELECT user_id, kind, amount, path, ts FROM b.events WHERE ts >= TIMESTAMP '2023-0${run + 1}-01'
          AND ts < TIMESTAMP '2023-0${run + 1}-01' + INTERVAL ${Math.round((100_000 * step) / 1e6)} SECOND`);
        return [[String(rows.length), String(rows.reduce((total, [id]) => total + Number(id), 0))]];
      },
    },
    {
      name: "Every day of 365 shards",
      runs: 10,
      needs: [...needs, shards],
      run: (target, run) =>
        target.query(both(summary("`b.shard_*`", `user_id != ${run}`), summary("b.events", `user_id != ${run}`))),
    },
    {
      name: "UPDATE one day",
      runs: 12,
      needs,
      async run(target, run) {
        const update = (where: string): string => `UPDATE b.events SET amount = amount + 1 WHERE ${where}`;
        await target.query(both(update(`DATE(ts) = '${dayOf(run)}'`), update(day(run))));
      },
      check: sum,
    },
    {
      name: "MERGE into one day",
      runs: 12,
      needs,
      run: async (target, run) => void (await target.query(merge(run))),
      check: sum,
    },
  ];
}

function tpch({ tpchScale }: Sizes): Workload[] {
  const needs: Fixture[] = [
    async (target) => {
      await target.createDataset("tpch");
      await statements(...tpchTables(tpchScale, target.dialect).slice(1))(target);
    },
  ];
  return TPCH_QUERIES.map(({ number, sql }) => ({
    name: `TPC-H shape ${number}`,
    runs: 9,
    needs,
    run: (target) => target.query(sql),
  }));
}

export const workloads = (sizes: Sizes): Workload[] => [
  ...small(),
  ...ingestion(sizes),
  ...large(sizes),
  ...tpch(sizes),
];
