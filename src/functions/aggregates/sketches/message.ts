/** The part of the protocol buffer encoding that sketches use: numbered fields of whole numbers and of bytes. */
export type Field = number | Uint8Array;

export function writeVarints(numbers: Iterable<number>): Uint8Array {
  const bytes: number[] = [];
  for (let rest of numbers) {
    for (; rest > 0x7f; rest = Math.floor(rest / 0x80)) bytes.push((rest % 0x80) | 0x80);
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}

export function writeMessage(fields: Readonly<Record<number, Field | undefined>>): Uint8Array {
  const parts = Object.entries(fields).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const tag = Number(key) * 8;
    return typeof value === "number" ? [writeVarints([tag, value])] : [writeVarints([tag + 2, value.length]), value];
  });
  return Buffer.concat(parts);
}

/** Reads bytes that a user supplied. `refuse` is called at the first thing that does not fit. */
export class MessageReader {
  private readonly fields = new Map<number, Field>();

  constructor(
    bytes: Uint8Array,
    private readonly refuse: () => never,
  ) {
    for (const cursor = { at: 0 }; cursor.at < bytes.length;) {
      const [tag, value] = [this.varint(bytes, cursor), this.varint(bytes, cursor)];
      if (tag % 8 === 0) this.fields.set(tag / 8, value);
      else if (tag % 8 !== 2 || cursor.at + value > bytes.length) refuse();
      else {
        this.fields.set((tag - 2) / 8, bytes.subarray(cursor.at, cursor.at + value));
        cursor.at += value;
      }
    }
  }

  number(field: number): number {
    const value = this.fields.get(field) ?? 0;
    return typeof value === "number" ? value : this.refuse();
  }

  bytes(field: number): Uint8Array {
    const value = this.fields.get(field) ?? new Uint8Array();
    return typeof value === "number" ? this.refuse() : value;
  }

  numbers(field: number): number[] {
    const bytes = this.bytes(field);
    const numbers: number[] = [];
    for (const cursor = { at: 0 }; cursor.at < bytes.length;) numbers.push(this.varint(bytes, cursor));
    return numbers;
  }

  private varint(bytes: Uint8Array, cursor: { at: number }): number {
    let value = 0;
    for (let scale = 1; scale <= 2 ** 63; scale *= 0x80) {
      const byte = bytes[cursor.at++] ?? this.refuse();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    return this.refuse();
  }
}
