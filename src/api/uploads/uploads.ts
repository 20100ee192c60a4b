import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { HOUR } from "../../core/clock.ts";
import { BigQueryError, diskFull, isDiskFull, notFound } from "../../core/errors.ts";
import { MIB } from "../../core/sizes.ts";
import type { Submitted } from "../../jobs/registry/registry.ts";
import type { JsonObject } from "../../jobs/resources/shapes.ts";
import { unreadable } from "../http/body.ts";

/** A resumable upload. */
export interface UploadSession {
  readonly projectId: string;
  readonly job: JsonObject;
  readonly file: string;
  /** A request is writing to the file. */
  busy?: boolean;
  /** Present once all the data has come. */
  submitted?: Submitted;
  size?: number;
}

const IDLE_SESSION_MS = HOUR;
const MOST_SESSIONS = 1000;
/** The request is read on while this much waits for the disk. */
const UNWRITTEN_BYTES = 8 * MIB;
/** Writing each chunk as it comes takes half as long again. */
const LEAST_WRITE_BYTES = 2 * MIB;

/** The files that uploads are written to as they arrive, so that memory does not grow with them. */
export class Uploads {
  private readonly sessions = new Map<string, { session: UploadSession; timer: NodeJS.Timeout }>();
  private emptied: Promise<unknown> | undefined;

  constructor(private readonly folder: string) {}

  /** A path at which there is nothing yet. */
  async newFile(): Promise<string> {
    // A crash may have left files behind.
    this.emptied ??= discard(this.folder);
    await this.emptied;
    await mkdir(this.folder, { recursive: true }).catch(refuseWrite);
    return join(this.folder, randomUUID());
  }

  async openSession(projectId: string, job: JsonObject): Promise<string> {
    const id = randomUUID();
    const session = { projectId, job, file: await this.newFile() };
    if (this.sessions.size >= MOST_SESSIONS) {
      const oldest = [...this.sessions].filter(([, { session }]) => !session.busy);
      this.endSession((oldest.find(([, { session }]) => session.submitted) ?? oldest[0])?.[0] ?? "");
    }
    const timer = setTimeout(
      () => (this.sessions.get(id)?.session.busy ? timer.refresh() : this.endSession(id)),
      IDLE_SESSION_MS,
    );
    this.sessions.set(id, { session, timer: timer.unref() });
    return id;
  }

  session(id: string): UploadSession {
    const entry = this.sessions.get(id);
    if (!entry) throw notFound(`Upload ${id}`);
    entry.timer.refresh();
    return entry.session;
  }

  endSession(id: string): void {
    const entry = this.sessions.get(id);
    this.sessions.delete(id);
    clearTimeout(entry?.timer);
    // Once there is a job, the file is the job's.
    if (entry && !entry.session.submitted) void discard(entry.session.file);
  }

  async close(): Promise<void> {
    for (const id of [...this.sessions.keys()]) this.endSession(id);
    if (this.emptied) await discard(this.folder);
  }
}

export const discard = (path: string): Promise<void> => rm(path, { recursive: true, force: true }).catch(() => {});

function refuseWrite(error: NodeJS.ErrnoException): never {
  if (!error.syscall || error.code === "ECONNRESET") throw unreadable(error);
  if (isDiskFull(error)) throw diskFull();
  throw new BigQueryError("resourcesExceeded", `The upload could not be stored (${error.code}).`);
}

export async function appendTo(file: string, data: AsyncIterable<Buffer>): Promise<void> {
  const output = createWriteStream(file, { flags: "a", highWaterMark: UNWRITTEN_BYTES });
  async function* gathered(): AsyncIterable<Buffer> {
    for await (const chunk of data) {
      if (output.writableLength + chunk.length >= LEAST_WRITE_BYTES) output.uncork();
      else if (!output.writableCorked) output.cork();
      yield chunk;
    }
  }
  await pipeline(gathered(), output).catch(refuseWrite);
}
