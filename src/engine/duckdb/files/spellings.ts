/**
 * The engine's readers take much that BigQuery's refuse or read otherwise: 1.5 as an integer, a timestamp without its
 * offset. So they are given only text of these shapes, on which the two agree.
 */
import type { Field } from "../../../core/schema.ts";
import type { Zone } from "../../../core/time/zones.ts";
import { bind, SIMPLE_ENGINE_TYPES } from "../../../functions/sql.ts";
import type { Sql } from "../../../plan/overload.ts";
import type { Spelling } from "./readers.ts";
import { DATE, DATETIMES, INTERVALS, TIME, timestampSpellings } from "./time-spellings.ts";

const FRACTION_AND_EXPONENT = String.raw`(?:\.\d{1,30})?(?:[eE][+-]?\d\d?)?`;
/** A negative zero is left out, since the JSON reader takes it for an integer and drops the sign. */
const whole = (digits: number): string => String.raw`(?:-?[1-9]\d{0,${digits - 1}}|0|-0(?=\.))`;

const number = (pattern: string, readAs: string): Spelling => ({ pattern, bare: pattern, readAs });

function decimal(precision: number, scale: number): Spelling[] {
  if (precision === scale) return [];
  const pattern = whole(precision - scale) + (scale ? String.raw`(?:\.\d{1,${scale}})?` : "");
  // The engine reads up to 18 digits several times as fast as more.
  const convert = (value: Sql): Sql =>
    bind(value, (text) => {
      const isShort = `strlen(${text}) < 10 OR strpos(${text}, '.') BETWEEN 1 AND 10`;
      const [short, long] = [`TRY_CAST(${text} AS DECIMAL(18,9))`, `CAST(${text} AS ${SIMPLE_ENGINE_TYPES.NUMERIC})`];
      return `CASE WHEN ${isShort} THEN ${short} ELSE ${long} END`;
    });
  return [asText(pattern, convert)];
}

/** The JSON reader passes a bare number through a double, which keeps 15 digits. */
const asText = (pattern: string, convert: Spelling["convert"]): Spelling => ({
  ...{ pattern, convert, readAs: "VARCHAR" },
  bare: String.raw`(?!-?(?:\d{16}[\d.]|[\d.]{16}0*[1-9]))${pattern}`,
});

/** Its digits, without the point, are the value times 10^scale. The engine's `rpad` takes thrice as long. */
const scaledSql = (value: Sql, scale: number): Sql =>
  bind(value, (text) => {
    const places = `greatest(strlen(${text}) - strpos(${text} || '.', '.'), 0)`;
    return `replace(${text}, '.', '') || repeat('0', ${scale} - ${places})`;
  });

const EPOCH_SECONDS: readonly Spelling[] = [
  { ...number(whole(10), "BIGINT"), convert: (seconds) => `make_timestamp(${seconds} * 1000000)` },
  {
    // Below 2^32 a double is within a quarter of a microsecond, and so is the product.
    ...number(String.raw`[1-3]\d{9}(?:\.\d{1,6})?`, "DOUBLE"),
    convert: (seconds) => `make_timestamp(CAST(${seconds} * 1000000 AS BIGINT))`,
  },
];

const WITHOUT_EXPONENT = String.raw`[1-9]\d{0,13}\.\d+|0\.0{0,3}[1-9]\d*|0\.0+`;

/** The numbers that the engine writes in JSON as we do: whole ones, and the fractions that need no exponent. */
export const CANONICAL_NUMBER = String.raw`-?(?:${WITHOUT_EXPONENT}|[1-9]\d{0,17}|[1-8]\d{18}|0)(?![\d.eE])`;

/** The pattern is only for what CSV leaves unquoted: the rest is not regular. */
export const JSON_SPELLING: Spelling = {
  pattern: String.raw`(?:\{\}|\[\])`,
  readAs: "JSON",
  convert: (json) => `json_normalize(${json})`,
};

/** Within the range, with at most 15 digits, and as JavaScript writes it. */
const degrees = (whole: string): string =>
  String.raw`(?:-?(?:${whole})(?:\.\d{0,11}[1-9])?|-?0\.(?!0{6})\d{0,13}[1-9]|0)`;
const POSITION = `${degrees(String.raw`1[0-7]\d|[1-9]\d?`)} ${degrees(String.raw`[1-8]\d|[1-9]`)}`;
const LINE = String.raw`\(${POSITION}(?:, ${POSITION})*\)`;
const POINT = String.raw`POINT ?\(${POSITION}\)`;
const geography = (pattern: string, hasCommas: boolean): Spelling => ({
  ...{ pattern, hasCommas, readAs: "VARCHAR" },
  convert: (text) => `replace(replace(replace(${text}, 'T (', 'T('), 'G (', 'G('), 'N (', 'N(')`,
});

/**
 * For any type but STRING, whose shape depends on the format. The zone is that of timestamps which name none, and the
 * example is one of the file's values.
 */
export function spellingsOf(field: Field, zone: Zone, example: string): Spelling[] {
  switch (field.type) {
    case "INT64":
      return [number(String.raw`(?:-?[1-9]\d{0,17}|-?[1-8]\d{18}|0)`, "BIGINT")];
    case "FLOAT64":
      return [number(whole(30) + FRACTION_AND_EXPONENT, "DOUBLE")];
    case "NUMERIC":
      return field.precision ? decimal(field.precision, field.scale ?? 0) : decimal(38, 9);
    case "BIGNUMERIC": {
      // From JSON a tiny number would come with an exponent, and the engine's integers have a negative zero.
      const pattern = String.raw`(?!-?0\.0{4,}[1-9]|-0\.0+(?!\d))${whole(38)}(?:\.\d{1,38})?`;
      return field.precision ? [] : [asText(pattern, (text) => scaledSql(text, 38))];
    }
    case "JSON":
      return [{ ...JSON_SPELLING, readAs: "VARCHAR" }];
    case "GEOGRAPHY":
      return [
        geography(POINT, false),
        geography(String.raw`(?:${POINT}|LINESTRING ?${LINE}|POLYGON ?\(${LINE}(?:, ${LINE})*\))`, true),
      ];
    case "BOOL":
      return [
        { pattern: "(?:true|false|True|False|TRUE|FALSE|[tf])", bare: "(?:true|false)", readAs: "BOOLEAN" },
        { ...number("[01]", "TINYINT"), convert: (digit) => `(${digit} = 1)` },
        {
          pattern: "(?:[Yy](?:es)?|YES|[Nn]o?|NO|[TF])",
          readAs: "VARCHAR",
          convert: (word) => `(${word}[1] IN ('Y', 'y', 'T'))`,
        },
      ];
    case "DATE":
      return [{ pattern: DATE, readAs: "DATE" }];
    case "TIME":
      return [{ pattern: TIME, readAs: "TIME" }];
    case "DATETIME":
      return [{ pattern: DATETIMES, readAs: "TIMESTAMP" }];
    case "TIMESTAMP":
      return [...timestampSpellings(zone, example), ...EPOCH_SECONDS];
    case "INTERVAL":
      return INTERVALS;
    case "BYTES": {
      const pattern = "(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?";
      return field.maxLength ? [] : [{ pattern, readAs: "VARCHAR", convert: (text) => `from_base64(${text})` }];
    }
    default:
      return [];
  }
}
