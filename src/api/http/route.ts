import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { Ingest } from "../../ingest/ingest.ts";
import type { Controls } from "../../jobs/controls/controls.ts";
import type { Warehouse } from "../../jobs/warehouse.ts";
import type { Metrics } from "../metrics.ts";
import type { RecentRequests } from "../rest/recent-requests.ts";
import type { TablePages } from "../rest/table-pages.ts";
import type { Uploads } from "../uploads/uploads.ts";
import type { QueryString } from "./query-string.ts";

/** What lives as long as the server does. */
export interface Services {
  readonly warehouse: Warehouse;
  readonly controls: Controls;
  readonly uploads: Uploads;
  readonly ingest: Ingest;
  readonly metrics: Metrics;
  readonly pages: TablePages;
  readonly recentRequests: RecentRequests;
}

/** One request. The variables that its route's path lacks are empty. */
export interface Call extends Services {
  readonly request: IncomingMessage;
  readonly path: Readonly<
    Record<
      "projectId" | "datasetId" | "tableId" | "routineId" | "jobId" | "location" | "resourceId" | "checkpointId",
      string
    >
  >;
  readonly query: QueryString;
  /** The server's address as the client knows it. */
  readonly origin: string;
}

/** An answer that is more than an object to be sent as JSON with status 200. */
export class Reply {
  constructor(
    readonly status: number,
    /** A long one comes in pieces, which are never joined. A stream's length is among the headers. */
    readonly body: string | readonly Buffer[] | Readable = "",
    readonly headers: OutgoingHttpHeaders = {},
    /** Called once the system has taken all the pieces. */
    readonly onSent?: () => void,
  ) {}
}

export const NO_CONTENT = new Reply(204);

export interface Route {
  /** Such as `tables.get`. It names the method in the discovery document and in metrics. */
  readonly id: string;
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** With `{variables}`. A path with no leading slash lies under `/bigquery/v2/`. */
  readonly path: string;
  /** The query parameters that clients may send: `name`, `name:boolean`, `name:integer` or `name:repeated`. */
  readonly parameters?: readonly string[];
  /** It tells nothing about the data, so it needs no token. */
  readonly public?: boolean;
  handle(call: Call): object | Promise<object>;
}
