/** Frees rows that no version of any table names. */
import type { Segment, Store } from "../core/segment.ts";
import { segmentsKept } from "./catalog/history.ts";
import type { State } from "./catalog/state.ts";
import type { Storage } from "./storage.ts";

/** The collection of records whose values are lists of segments: rows that are stored, but are in no table yet. */
export const STAGED_SEGMENTS = "stagedSegments";

function keep(live: Map<Store, Set<Segment>>, segments: Iterable<Segment>): void {
  for (const segment of segments) live.getOrInsertComputed(segment.store, () => new Set()).add(segment);
}

export function liveSegments(
  states: readonly State[],
  live = new Map<Store, Set<Segment>>(),
): Map<Store, Set<Segment>> {
  const entries = new Set(states.flatMap((state) => state.tableEntries()));
  for (const entry of entries) {
    for (const segments of segmentsKept(entry)) keep(live, segments);
  }
  for (const { records } of states) {
    for (const segments of records.get(STAGED_SEGMENTS)?.values() ?? []) keep(live, segments as Segment[]);
  }
  return live;
}

/** A segment that was joined to its neighbour lies within the result, so only the outermost are needed. */
export function outermost(segments: Iterable<Segment>): Segment[] {
  const kept: Segment[] = [];
  for (const segment of [...segments].sort((a, b) => a.first - b.first || b.last - a.last)) {
    if (segment.last > (kept.at(-1)?.last ?? -1)) kept.push(segment);
  }
  return kept;
}

export async function collectGarbage(storage: Storage): Promise<void> {
  const { stores, catalog } = storage;
  const states = (): State[] => [
    catalog.state,
    ...[...catalog.forks].map(({ state }) => state),
    ...storage.checkpoints.values(),
  ];
  // Until a recovered store is ready, its count of writes means nothing.
  for (const open of [...stores.open.values()]) await stores.whenReady(open);
  // Writes begun by now will have been committed or given up; readers of what is unnamed then will have finished.
  const begun = new Map([...stores.open.values()].map((open) => [open, open.nextWrite]));
  await storage.drained();
  const named = liveSegments(states());
  for (const lease of storage.leases) keep(named, lease());
  await storage.drained();
  const live = liveSegments(states(), named);
  // A crash must not bring back a catalog that names what is freed here.
  storage.log?.sync();
  for (const [open, writes] of begun) {
    const segments = live.get(open.store);
    if (!segments && open.nextWrite === writes && !open.writers) await stores.drop(open);
    else if (segments) await stores.medium.shrink(storage, open, outermost(segments), writes);
  }
}
