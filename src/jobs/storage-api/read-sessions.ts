/** Read sessions: a snapshot of a table, divided into streams that can be read in any order, and again. */
import { randomUUID } from "node:crypto";
import { sum } from "../../core/collections.ts";
import { BigQueryError, defined, invalid } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { type TableRef, tableName } from "../../core/references.ts";
import { atOneInstant } from "../analysis.ts";
import { type JobRef, throwIfFailed } from "../registry/job.ts";
import type { Warehouse } from "../warehouse.ts";
import { deal, pieceRows, type StreamCounts, streamCount } from "./pieces.ts";
import { openSource, type Piece, type ReadOptions, type ReadSource, type RowRange } from "./read-source.ts";

export interface ReadSession<Format> {
  readonly name: string;
  readonly expiresAt: number;
  readonly source: ReadSource;
  /** How its rows go over the wire. */
  readonly format: Format;
  /** By name. Splitting adds to them. */
  readonly streams: Map<string, readonly Piece[]>;
  readonly table: TableRef;
  /** How many rows the restriction left of the pieces read so far, so that resuming need not read them again. */
  readonly counts: Map<Piece, number>;
}

export interface StreamRows<Data> extends RowRange<Data> {
  /** The share of the stream that lies before these rows, and before the next. */
  readonly progress: readonly [number, number];
}

type FormatOf<Format> = (source: ReadSource) => Promise<Format>;
type Getter<Data> = (piece: Piece) => Promise<RowRange<Data>>;

export class ReadSessions<Format> {
  /** Oldest first. */
  private readonly sessions = new Map<string, ReadSession<Format>>();

  constructor(private readonly warehouse: Warehouse) {
    warehouse.onRestore(() => this.sessions.clear());
    warehouse.storage.leases.add(() => {
      this.sweep();
      return [...this.sessions.values()].flatMap(({ source }) => source.segments);
    });
  }

  async create(
    projectId: string,
    options: ReadOptions,
    counts: StreamCounts,
    formatOf: FormatOf<Format>,
  ): Promise<ReadSession<Format>> {
    if (counts.most < 0 || counts.preferred < 0) throw invalid("Stream counts must not be negative.");
    if (counts.most && counts.most < counts.preferred) {
      throw invalid("max_stream_count must be greater than or equal to preferred_min_stream_count.");
    }
    const location = (this.warehouse.catalog.dataset(options.table)?.location ?? "US").toLowerCase();
    const name = `projects/${projectId}/locations/${location}/sessions/${randomUUID()}`;
    return this.open(name, projectId, options, formatOf, (session) => {
      const count = streamCount(counts, session.source.rows, session.source.segments.length);
      for (const run of deal(piecesOf(session.source, count), count)) addStream(session, run);
    });
  }

  /**
   * The session behind a job's one stream, once the job has ended. Undefined if it has no result. The first call makes
   * it, so that a later one resumes in the same rows.
   */
  async ofJob(
    stream: string,
    { projectId, jobId }: Omit<JobRef, "location">,
    formatOf: FormatOf<Format>,
  ): Promise<ReadSession<Format> | undefined> {
    const job = await this.warehouse.jobs.findQuery(projectId, jobId).done;
    throwIfFailed(job);
    const table = job.resultTable;
    if (!table) return undefined;
    const name = sessionName(stream);
    const known = this.sessions.get(name);
    if (known && !this.hasEnded(known) && tableName(known.table) === tableName(table)) return known;
    this.sessions.delete(name);
    return this.open(name, projectId, { table, selectedFields: [], rowRestriction: "" }, formatOf, (session) => {
      session.streams.set(stream, piecesOf(session.source, Math.min(session.source.rows, 1)));
    });
  }

  private open(
    name: string,
    projectId: string,
    options: ReadOptions,
    formatOf: FormatOf<Format>,
    addStreams: (session: ReadSession<Format>) => void,
  ): Promise<ReadSession<Format>> {
    const { clock, storage } = this.warehouse;
    return storage.pinned(async () => {
      const source = await openSource(atOneInstant(this.warehouse.environment(projectId)), options);
      const session: ReadSession<Format> = {
        name,
        expiresAt: clock.now() + LIMITS.readSessionLifeMs,
        source,
        format: await formatOf(source),
        streams: new Map(),
        table: options.table,
        counts: new Map(),
      };
      addStreams(session);
      // Another reader of the same job may have come first.
      const kept = this.sessions.getOrInsert(name, session);
      this.sweep();
      return kept;
    });
  }

  /** A session does not keep a deleted dataset's rows in memory, nor a result that has made way for newer ones. */
  private hasEnded({ expiresAt, table }: ReadSession<Format>): boolean {
    const { clock, catalog, results } = this.warehouse;
    return clock.now() >= expiresAt || !(results.get(table) ?? catalog.dataset(table));
  }

  private sweep(): void {
    for (const [name, session] of this.sessions) {
      if (this.sessions.size > LIMITS.readSessionsKept || this.hasEnded(session)) this.sessions.delete(name);
    }
  }

  sessionOf(stream: string): ReadSession<Format> {
    const session = this.sessions.get(sessionName(stream));
    if (!session?.streams.has(stream)) {
      throw new BigQueryError("notFound", `Not found: Read stream ${stream}. Its session may have expired.`);
    }
    if (!this.hasEnded(session)) return session;
    throw new BigQueryError("conditionNotMet", `Stream expired: the session of ${stream} has ended.`);
  }

  /** The names of the first part and the rest. Absent if the stream is too small. */
  split(stream: string, fraction: number): [string, string] | undefined {
    const session = this.sessionOf(stream);
    if (!(fraction > 0 && fraction < 1)) throw invalid("fraction must be in the range (0.0, 1.0).");
    const pieces = defined(session.streams.get(stream));
    if (pieces.length < 2) return undefined;
    const at = Math.min(Math.max(Math.round(pieces.length * fraction), 1), pieces.length - 1);
    return [addStream(session, pieces.slice(0, at)), addStream(session, pieces.slice(at))];
  }

  /** The stream's rows from an offset. The engine stays one piece ahead, and a piece is freed when the next is taken. */
  async *read<Data>(stream: string, offset: number, get: Getter<Data>): AsyncGenerator<StreamRows<Data>> {
    const { streams, counts } = this.sessionOf(stream);
    if (offset < 0) throw invalid("offset must not be negative.");
    const pieces = defined(streams.get(stream));
    const total = sum(pieces, ({ rows }) => rows);
    let [at, skip, passed] = [0, offset, 0];
    for (const piece of pieces) {
      const count = counts.get(piece);
      if (count === undefined || count > skip) break;
      [at, skip, passed] = [at + 1, skip - count, passed + piece.rows];
    }
    let next = this.fetch(stream, pieces[at], get);
    for (let range = await next; range; range = await next) {
      const piece = defined(pieces[at++]);
      next = this.fetch(stream, pieces[at], get);
      const count = range.end - range.start;
      counts.set(piece, count);
      const progress = [passed / total, (passed + piece.rows) / total] as const;
      if (count > skip) yield { ...range, start: range.start + skip, progress };
      range.release?.();
      [skip, passed] = [Math.max(skip - count, 0), passed + piece.rows];
    }
    // Dataflow takes this to mean that it has already read past the point of a split.
    if (skip > 0) throw new BigQueryError("conditionNotMet", `Offset ${offset} is beyond the end of stream ${stream}.`);
  }

  private fetch<Data>(
    stream: string,
    piece: Piece | undefined,
    get: Getter<Data>,
  ): Promise<RowRange<Data>> | undefined {
    if (!piece) return undefined;
    return this.warehouse.storage.pinned(async () => {
      // A session that has ended no longer keeps its rows from being freed.
      this.sessionOf(stream);
      return get(piece);
    });
  }
}

function sessionName(stream: string): string {
  const name = /^(projects\/[^/]+\/locations\/[^/]+\/(?:sessions|jobs)\/[^/]+)\/streams\/[^/]+$/.exec(stream)?.[1];
  if (!name) throw invalid(`Invalid read stream name '${stream}'.`);
  return name;
}

const piecesOf = (source: ReadSource, streams: number): Piece[] =>
  streams ? source.cut(pieceRows(source.rows, source.bytes, streams)) : [];

function addStream({ name, streams }: ReadSession<unknown>, pieces: readonly Piece[]): string {
  const stream = `${name}/streams/${streams.size}`;
  streams.set(stream, pieces);
  return stream;
}
