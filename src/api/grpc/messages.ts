/** The Storage API's messages. Only their types come from Google's client, which the server never loads. */
import type { protos } from "@google-cloud/bigquery-storage-api";
import protobuf, { type INamespace, type Long } from "protobufjs";
import { sum } from "../../core/collections.ts";
import { defined, invalid } from "../../core/errors.ts";
import { DEFINITIONS } from "./definitions/index.ts";

export type { protos };

export const PACKAGE = "google.cloud.bigquery.storage.v1";

export const WIRE = { varint: 0, fixed64: 1, sized: 2, fixed32: 5 } as const;

export const root = protobuf.Root.fromJSON(DEFINITIONS as INamespace);

export const typeNamed = (name: string): protobuf.Type => root.lookupType(`${PACKAGE}.${name}`);

/** Takes enums by name, and 64-bit integers as numbers. */
export function encode(type: protobuf.Type, message: object): Buffer {
  const bytes = type.encode(type.fromObject(message)).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Bytes that are not joined yet. */
export type Parts = readonly Uint8Array[];

export const sizeOf = (parts: Parts): number => sum(parts, ({ length }) => length);

/** A message with one more field, of bytes or of another message. The library would copy a large one three times. */
export function encodeAround(type: protobuf.Type, message: object, field: string, content: Parts): Parts {
  const tag = (defined(type.fields[field], field).id << 3) | WIRE.sized;
  return [encode(type, message), protobuf.Writer.create().uint32(tag).uint32(sizeOf(content)).finish(), ...content];
}

/** Gives enums as numbers. A field that is absent is not the message's own. */
export function decode<Message>(type: protobuf.Type, bytes: Uint8Array): Message {
  try {
    return type.decode(bytes) as Message;
  } catch {
    throw invalid(`The request is not a valid ${type.name}.`);
  }
}

/** Absent for a number that the enum does not have. */
export const enumName = (enumType: string, value: unknown): string | undefined =>
  root.lookupEnum(enumType).valuesById[value as number];

export const numberOf = (value: number | string | Long | null | undefined): number =>
  typeof value === "object" && value ? value.high * 2 ** 32 + (value.low >>> 0) : Number(value ?? 0);

export const optionalNumber = (wrapper: protos.google.protobuf.IInt64Value | null | undefined): number | undefined =>
  wrapper ? numberOf(wrapper.value) : undefined;

export function timestampOf(millis: number): protos.google.protobuf.ITimestamp {
  const seconds = Math.floor(millis / 1000);
  return { seconds, nanos: (millis - seconds * 1000) * 1e6 };
}

export const millisOf = ({ seconds, nanos }: protos.google.protobuf.ITimestamp): number =>
  numberOf(seconds) * 1000 + Math.floor((nanos ?? 0) / 1e6);
