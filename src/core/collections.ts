/** In a sorted list, the index of the first item that is not before some place; the length if all are. */
export function firstNotBefore<T>(sorted: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

/** Sets a key as the latest of at most `most`. The one that was set longest ago makes way. Gives the value that made way. */
export function setLatest<K, V>(map: Map<K, V>, key: K, value: V, most: number): V | undefined {
  map.delete(key);
  map.set(key, value);
  if (map.size <= most) return undefined;
  const [oldest, dropped] = map.entries().next().value as [K, V];
  map.delete(oldest);
  return dropped;
}

/** Sets a key in a cache that starts afresh when it has `most`, so that a hit needs no bookkeeping. */
export function remember<K, V>(cache: Map<K, V>, key: K, value: V, most: number): V {
  if (cache.size >= most) cache.clear();
  cache.set(key, value);
  return value;
}

/** A function that is worked out once for each object, which must never change. */
export function cached<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => known.getOrInsertComputed(key, compute);
}
