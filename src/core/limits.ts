import { DAY, HOUR, MINUTE } from "./clock.ts";
import { GIB, KIB, MIB } from "./sizes.ts";

/** BigQuery's limits (cloud.google.com/bigquery/quotas), and ours where it publishes none. */
export const LIMITS = {
  partitionsPerTable: 10_000,
  partitionsPerJob: 4_000,
  clusteringColumns: 4,
  columnsPerTable: 10_000,
  structDepth: 15,
  tablesPerQuery: 1_000,
  viewDepth: 16,
  queryCharacters: MIB,
  legacyQueryCharacters: 256 * KIB,
  queryParameters: 10_000,
  recursionIterations: 500,
  scriptNesting: 50,
  procedureCallDepth: 50,
  variableBytes: MIB,
  /** The longest array that GENERATE_ARRAY and its kin make. */
  generatedElements: 2 ** 20 - 1,
  /** Ours: how long one call of a JavaScript function may take, and the memory that those of one thread share. */
  javascriptCallMs: 10_000,
  javascriptMemoryBytes: 256 * MIB,
  /** Ours: threads that run JavaScript functions. */
  javascriptThreads: 4,
  /** Ours: what a long replacement or delimiter may add to one string. */
  insertedBytes: 256 * MIB,
  /** Ours: combining marks in a row, in text that is normalized or searched under a collation. */
  combiningMarks: 1000,
  /** Ours: the elements of a format for dates and times. */
  formatElements: 10_000,
  /** Ours: the rows of all matches in one partition of MATCH_RECOGNIZE. */
  matchedRows: 5_000_000,
  /** Ours: the pairs of characters that one call of EDIT_DISTANCE may compare. */
  editDistancePairs: 2 ** 28,
  requestBytes: 10 * MIB,
  insertAllRows: 50_000,
  appendRowsBytes: 20 * MIB,
  streamsPerCommit: 10_000,
  streamsPerReadSession: 1_000,
  readSessionLifeMs: 6 * HOUR,
  /** Ours: the oldest make way. */
  readSessionsKept: 1_000,
  /** How long a transaction cannot change rows from the Storage Write API. */
  recentlyStreamedMs: 30 * MINUTE,
  /** Ours: the rows of one insertAll or AppendRows times the table's columns, which it need not send. */
  streamedCells: 50_000_000,
  insertIdCharacters: 128,
  rowBytes: 100 * MIB,
  sourceUris: 10_000,
  /** The logical size of the largest table that can be extracted to a URI without a wildcard. */
  extractFileBytes: GIB,
  jsonDepth: 500,
  /** How far JSON_SET and JSON_ARRAY_INSERT fill an array with nulls. */
  jsonArrayPadding: 1_000_000,
  /** The longest result of REPEAT, LPAD and RPAD. */
  paddedBytes: MIB,
  minimumBytesBilled: 10 * MIB,
  timeTravelMs: 7 * DAY,
  streamingBufferMs: 90 * MINUTE,
  /** How long an expired partition stays listed and counted. */
  expiredPartitionListedMs: HOUR,
  /** Ours: nesting of expressions and subqueries, which keeps the stack safe. */
  nestingDepth: 200,
  /** Ours: height of a syntax tree, which chains such as `a + b + c` or of joins raise without nesting. */
  treeHeight: 1_050,
  /** Ours: statements and rounds of loops in one script, which ends a loop that never would. */
  scriptSteps: 100_000,
  /** Ours: plan nodes once views and WITH clauses are written out. */
  planNodes: 20_000,
  /** Ours: the columns of one SELECT list after `*` is expanded, or the fields of one struct at any depth. */
  fieldsInQuery: 50_000,
  /** Ours: what time travel can reach besides its seven days. The bytes are for each table of a server in memory. */
  versionsPerTable: 10_000,
  droppedTablesKept: 1_000,
  oldVersionBytesInMemory: 512 * MIB,
  /** Ours: the query results that are kept, which are also the cache. The latest always is. */
  resultsKept: 5_000,
  resultCellsKept: 20_000_000,
  resultLifeMs: DAY,
} as const;
