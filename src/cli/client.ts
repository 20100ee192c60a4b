/** Calls to a running server. It uses `node:http`, because loading `fetch` takes longer than most commands do. */
import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import type { Reason } from "../core/errors.ts";
import { type DatasetRef, parseDatasetName, parseTableName, type TableRef } from "../core/references.ts";
import { mustBe, type Options } from "./options.ts";

const DEFAULT_URL = "http://127.0.0.1:9050";
export const DEFAULT_PROJECT = "demo";

export const SERVER_OPTIONS = {
  "url <url>": `The server (default: $SHIKIRI_URL or ${DEFAULT_URL})`,
  "token <token>": "Its bearer token, if it has one (default: $SHIKIRI_TOKEN)",
};
export const CLIENT_OPTIONS = {
  "project <id>": `The project (default: $SHIKIRI_PROJECT or ${DEFAULT_PROJECT})`,
  ...SERVER_OPTIONS,
};

/** The server answered, with an error. */
export class ServerError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** BigQuery's, such as `notFound`. */
    readonly reason?: string,
  ) {
    super(message);
  }
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Encodes what is put into it: path`datasets/${id}`. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

export const datasetPath = ({ projectId, datasetId }: DatasetRef): string =>
  path`/bigquery/v2/projects/${projectId}/datasets/${datasetId}`;
export const tablePath = (ref: TableRef): string => datasetPath(ref) + path`/tables/${ref.tableId}`;

/** Undefined in place of an error with that reason, such as `notFound`. */
export const unless = <Answer>(reason: Reason, call: Promise<Answer>): Promise<Answer | undefined> =>
  call.catch((error: unknown) => {
    if (error instanceof ServerError && error.reason === reason) return undefined;
    throw error;
  });

export class Client {
  constructor(
    readonly url: string,
    readonly projectId = DEFAULT_PROJECT,
    readonly token?: string,
  ) {}

  static from(options: Options): Client {
    const setting = (name: string): string | undefined =>
      options.text(name) ?? (process.env[`SHIKIRI_${name.toUpperCase()}`] || undefined);
    const url = setting("url") ?? DEFAULT_URL;
    if (!/^https?:\/\/[^?#]+$/.test(url) || !URL.canParse(url)) throw mustBe("--url", `like ${DEFAULT_URL}`, url);
    return new Client(url.replace(/\/+$/, ""), setting("project"), setting("token"));
  }

  dataset(name: string): DatasetRef {
    const ref = parseDatasetName(name, this.projectId);
    if (!ref) throw mustBe("A dataset's name", "dataset or project:dataset", name);
    return ref;
  }

  table(name: string): TableRef {
    const ref = parseTableName(name, this.projectId);
    if (!ref) throw mustBe("A table's name", "dataset.table or project:dataset.table", name);
    return ref;
  }

  /** Sends and returns JSON. A path that starts with a slash is the server's; any other lies under the project. */
  async call<Answer>(method: Method, to: string, body?: object): Promise<Answer> {
    const content = body && JSON.stringify(body);
    return this.send(method, to, body ? { "content-type": "application/json" } : {}, content);
  }

  /** The items of every page of a list. */
  async list<Item>(to: string, property: string): Promise<Item[]> {
    let items: Item[] = [];
    for (let token: string | undefined = ""; token !== undefined;) {
      const query: string = `${to.includes("?") ? "&" : "?"}maxResults=1000${token && path`&pageToken=${token}`}`;
      const page = await this.call<Record<string, Item[]> & { nextPageToken?: string }>("GET", to + query);
      items = items.concat(page[property] ?? []);
      token = page.nextPageToken || undefined;
    }
    return items;
  }

  /** Sends any body, and returns JSON. */
  async send<Answer>(
    method: Method,
    to: string,
    headers: OutgoingHttpHeaders,
    body?: string | AsyncIterable<Buffer | string>,
  ): Promise<Answer> {
    return this.read(await this.open(method, to, headers, body));
  }

  /** Returns an answer's JSON, or throws its error. */
  async read<Answer>(response: IncomingMessage): Promise<Answer> {
    let text = "";
    try {
      for await (const chunk of response.setEncoding("utf8")) text += chunk;
    } catch (error) {
      throw this.unreachable(error as Error);
    }
    return this.answerOf(response.statusCode ?? 0, text) as Answer;
  }

  /** Resolves as the answer begins, whatever its status. */
  async open(
    method: Method,
    to: string,
    headers: OutgoingHttpHeaders = {},
    body?: string | AsyncIterable<Buffer | string>,
  ): Promise<IncomingMessage> {
    const url = this.url + (to.startsWith("/") ? to : path`/bigquery/v2/projects/${this.projectId}/` + to);
    const request = url.startsWith("https:") ? (await import("node:https")).request : httpRequest;
    const authorization = this.token && { authorization: `Bearer ${this.token}` };
    const outgoing = request(url, { method, headers: { ...headers, ...authorization } });
    const pipeline = typeof body === "object" && (await import("node:stream/promises")).pipeline;
    return new Promise((resolve, reject) => {
      outgoing.on("response", resolve).on("error", (error) => reject(this.unreachable(error)));
      // A server may refuse a body before it has all of it, and sending the rest would then never end.
      outgoing.on("response", (response) => response.on("end", () => outgoing.writableFinished || outgoing.destroy()));
      if (pipeline) pipeline(body, outgoing).catch(reject);
      else outgoing.end(body);
    });
  }

  private answerOf(status: number, text: string): unknown {
    let answer: { error?: { message?: string; errors?: { reason?: string }[] } } | undefined;
    try {
      answer = JSON.parse(text || "{}");
    } catch {
      // Reported below.
    }
    if (answer && status < 300) return answer;
    const message = answer?.error?.message ?? `${this.url} does not answer as Shikiri does (HTTP ${status}).`;
    const advice = status === 401 ? " Give the server's token with --token or $SHIKIRI_TOKEN." : "";
    throw new ServerError(message + advice, status, answer?.error?.errors?.[0]?.reason);
  }

  private unreachable({ code, message }: NodeJS.ErrnoException): Error {
    return new Error(
      code === "ECONNREFUSED"
        ? `No server is running at ${this.url}. Start one with "shikiri serve", or name another with --url.`
        : `The connection to ${this.url} failed: ${message}`,
    );
  }
}
