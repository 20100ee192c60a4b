/** The Parquet files of one store. A file holds a range of writes, and its name says which, and how many rows. */
import { firstNotBefore } from "../../core/collections.ts";
import { missingSegmentFile } from "../../core/errors.ts";
import { type Segment, writeOfMark } from "../../core/segment.ts";

export interface StoreFile {
  readonly firstWrite: number;
  readonly lastWrite: number;
  readonly rows: number;
  /** Found out when it is first needed. */
  bytes?: number;
}

export const fileName = ({ firstWrite, lastWrite, rows }: StoreFile): string =>
  `${firstWrite}-${lastWrite}-${rows}.parquet`;

export class FileList {
  /** In order of their writes, which do not overlap. */
  readonly files: StoreFile[] = [];

  constructor(readonly name: string) {}

  /**
   * Takes up the files of an earlier run, and gives the names that are of no use. A file that replaces others spans
   * more writes or has fewer rows, so a crash that left both is told from the names alone.
   */
  adopt(names: readonly string[]): string[] {
    const found = names.flatMap((name): StoreFile[] => {
      const [, first, last, rows] = /^(\d+)-(\d+)-(\d+)\.parquet$/.exec(name) ?? [];
      return rows ? [{ firstWrite: Number(first), lastWrite: Number(last), rows: Number(rows) }] : [];
    });
    found.sort((a, b) => a.firstWrite - b.firstWrite || b.lastWrite - a.lastWrite || a.rows - b.rows);
    for (const file of found) if (file.firstWrite > (this.files.at(-1)?.lastWrite ?? -1)) this.files.push(file);
    const kept = new Set(this.files.map(fileName));
    return names.filter((name) => !kept.has(name));
  }

  private indexOf(write: number): number {
    return firstNotBefore(this.files, ({ lastWrite }) => lastWrite < write);
  }

  /** Adds a file, in place of any whose writes it spans. */
  put(file: StoreFile): void {
    const at = this.indexOf(file.firstWrite);
    this.files.splice(at, this.indexOf(file.lastWrite + 1) - at, file);
  }

  remove(file: StoreFile): void {
    this.files.splice(this.indexOf(file.firstWrite), 1);
  }

  /** The segments that each file has rows of. A write that no file holds goes to `lost`. */
  holding(segments: readonly Segment[], lost = this.refuse): Map<StoreFile, Segment[]> {
    const held = new Map<StoreFile, Segment[]>();
    for (const segment of segments) {
      for (let write = writeOfMark(segment.first); write <= writeOfMark(segment.last); write++) {
        const file = this.files[this.indexOf(write)];
        if (!file || file.firstWrite > write) lost(write);
        else {
          held.getOrInsert(file, []).push(segment);
          write = file.lastWrite;
        }
      }
    }
    return held;
  }

  private readonly refuse = (write: number): void => {
    throw missingSegmentFile(`of write ${write} in ${this.name}`);
  };
}
