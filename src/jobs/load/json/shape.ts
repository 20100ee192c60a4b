/** What a sample of JSON lines has at each key. */
import { JsonReader, JsonSyntaxError } from "../../../core/json/reader.ts";
import { LIMITS } from "../../../core/limits.ts";

export class Shape {
  /** The scalars other than null, as text. */
  readonly texts: string[] = [];
  /** In an order that agrees with the objects seen, if they agree among themselves. */
  readonly keys: string[] = [];
  readonly members = new Map<string, Shape>();
  isArray = false;
  isObject = false;

  /** Malformed lines are passed over: reading reports them. */
  static of(lines: readonly string[], foldCase: boolean): Shape {
    const shape = new Shape();
    for (const line of lines) {
      try {
        const json = new JsonReader(line);
        if (json.peek() === "{") shape.add(json, foldCase);
      } catch (error) {
        if (!(error instanceof JsonSyntaxError)) throw error;
      }
    }
    return shape;
  }

  /** By the first spelling of its key, or by any with `foldCase`. */
  member(key: string): Shape {
    return this.members.get(key) ?? this.members.get(key.toLowerCase()) ?? new Shape();
  }

  private add(json: JsonReader, foldCase: boolean): void {
    const next = json.peek();
    if (next === "[") {
      this.isArray = true;
      for (let more = json.enter("]"); more; more = json.more("]")) this.add(json, foldCase);
    } else if (next === "{") {
      this.isObject = true;
      this.addMembers(json, foldCase);
    } else {
      const text = next === '"' ? json.string() : json.bareValue();
      if (next !== "n") this.texts.push(text);
    }
  }

  private addMembers(json: JsonReader, foldCase: boolean): void {
    let previous = "";
    for (let more = json.enter("}"); more; more = json.more("}")) {
      const key = json.key();
      const name = foldCase ? key.toLowerCase() : key;
      const member = this.members.get(name) ?? new Shape();
      // One key past the limit is enough to refuse a schema.
      if (!this.members.has(name) && this.members.size <= LIMITS.columnsPerTable) {
        this.members.set(name, member);
        this.keys.splice(foldCase ? this.keys.length : this.keys.lastIndexOf(previous) + 1, 0, key);
      }
      previous = key;
      member.add(json, foldCase);
    }
  }
}
