import { describeCalls } from "./calls.ts";

const r = String.raw;

describeCalls("cutting and padding", [
  ["LENGTH(«'e\u0301😀'»)", "3"],
  [r`BYTE_LENGTH(«'é'») + LENGTH(«b'\xff'»)`, "3"],
  ["SUBSTR(«'harbour'», «0», «2»)", '"ha"'],
  ["SUBSTR(«'harbour'», «-20», «3»)", '"har"'],
  ["SUBSTR(«'😀ab'», «-2»)", '"ab"'],
  ["SUBSTR(«'ab'», «2», «9223372036854775807»)", '"b"'],
  ["SUBSTR(«'ab'», «9223372036854775807»)", '""'],
  ["SUBSTR(«'ab'», «-9223372036854775807 - 1»)", '"ab"'],
  ["SUBSTR(«'ab'», 1, «CAST(NULL AS INT64)»)", "NULL"],
  ["SUBSTR(«'ab'», 1, «-1»)", /Third argument in SUBSTR\(\) cannot be negative/],
  [r`SUBSTR(«b'\xff\x00abc'», «2», «2»)`, r`b"\x00a"`],
  ["[SUBSTR(«b'abc'», 1, 0), SUBSTR(«b'abc'», 5), SUBSTR(«b'abc'», -1), SUBSTR(«b''», 1)]", '[b"", b"", b"c", b""]'],
  ["[LEFT(«'añb'», «2»), RIGHT(«'añb'», «2»), RIGHT('a', «5»)]", '["añ", "ñb", "a"]'],
  ["[LEFT(«b'abc'», «0»), RIGHT(«b'abc'», «0»), RIGHT(«b'abc'», «2»)]", '[b"", b"", b"bc"]'],
  ["LEFT('a', «-1»)", /cannot be negative/],
  ["[LPAD(«'é'», «4», «'xy'»), RPAD(«'abc'», «2»), RPAD('a', 2)]", '["xyxé", "ab", "a "]'],
  [r`LPAD(«b'\xfe'», 3, «b'\xff'»)`, r`b"\xff\xff\xfe"`],
  ["LPAD('a', 3, «''»)", /cannot be empty/],
  ["RPAD('a', «2000000»)", /exceeds max allowed output size/],
  ["REPEAT(«'ab'», «600000»)", /exceeds max allowed output size/],
  ["REPEAT(«''», «9223372036854775807»)", '""'],
  ["SAFE.REPEAT('a', «-1»)", "NULL"],
  [
    r`[TRIM(«'\t\u00a0 a b\n'»), LTRIM(«' a '»), RTRIM(«'\u3000a\u3000'»), TRIM(«'xyaxy'», «'yx'»)]`,
    '["a b", "a ", "\u3000a", "a"]',
  ],
  [r`TRIM(«b'\xc3a\xa9'», «b'\xa9\xc3'»)`, 'b"a"'],
  ["CONCAT(«'a'», «1», «true», «DATE '2021-03-04'», «1.5»)", '"a1true2021-03-041.5"'],
  ["CONCAT(«'a'», NULL)", "NULL"],
  ["CONCAT('a', b'b')", /No matching signature/],
]);

describeCalls("searching", [
  ["[STRPOS(«'😀ab'», «'b'»), STRPOS(«'a'», «''»), STRPOS(«b'éa'», «b'a'»)]", "[3, 1, 3]"],
  ["[INSTR(«'aaaa'», 'aa', 1, «3»), INSTR(«'😀a😀a'», 'a', «-2»), INSTR('aa', 'a', «3»)]", "[3, 2, 0]"],
  ["INSTR('a', 'a', «0»)", /Position must be non-zero/],
  [r`[STARTS_WITH(«b'\xffa'», «b'\xff'»), ENDS_WITH(«'ab'», «'B'»)]`, "[true, false]"],
  ["[REPLACE(«'aaa'», «'aa'», 'b'), REPLACE(«'a'», '', 'b')]", '["ba", "a"]'],
  ["SPLIT(«''», «''»)", '[""]'],
  ["SPLIT(«b''», «b''»)", '[b""]'],
  ["TO_CODE_POINTS(«''»)", "[]"],
  ["SPLIT(«'a,,b'»)", '["a", "", "b"]'],
  ["SPLIT(«b'é'», «b''»)", r`[b"\xc3", b"\xa9"]`],
  ["CONTAINS_SUBSTR(«'Der Fluß'», 'FLUSS')", "true"],
  ["[CONTAINS_SUBSTR(«(1, ['x', 'Yy'])», 'yy'), CONTAINS_SUBSTR(«(1, CAST(NULL AS STRING))», 'q')]", "[true, NULL]"],
  [`CONTAINS_SUBSTR(«JSON '{"tea":1}'», 'tea', json_scope => 'JSON_KEYS')`, "true"],
  ["(SELECT CONTAINS_SUBSTR('a', x) FROM UNNEST(['a']) AS x)", /must be a constant/],
  ["CONTAINS_SUBSTR('a', NULL)", /must not be NULL/],
]);

describeCalls("LIKE", [
  [
    r`[«'a\nb'» LIKE «'a_b'», «'a%'» LIKE «r'a\%'», «'ab'» LIKE «r'a\%'», «r'a\b'» LIKE «r'a\\b'»]`,
    "[true, true, false, true]",
  ],
  ["[«'é'» LIKE «'_'», «b'é'» LIKE «b'_'», «b'é'» LIKE «b'__'»]", "[true, false, true]"],
  [r`«'a'» LIKE «'a\\'»`, /LIKE pattern ends with a backslash/],
  ["[«'a'» LIKE ANY ('b', NULL), «'a'» LIKE ALL ('b', NULL), «'a'» NOT LIKE ANY ('a', 'b')]", "[NULL, false, true]"],
  ["[«'a'» LIKE ANY UNNEST(«['b', NULL]»), «'a'» NOT LIKE ALL UNNEST(«['b', 'c']»)]", "[NULL, true]"],
  ["«CAST(NULL AS STRING)» LIKE ALL UNNEST(«ARRAY<STRING>[]»)", "true"],
]);

describeCalls("under a collation", [
  ["COLLATE(«'Ångström'», 'und:ci') LIKE «'a\u030a%M'»", "true"],
  ["COLLATE(«'Ångström'», 'und:ci') LIKE «'a%'»", "false"],
  ["COLLATE(«'ネコ'», 'und:ci') LIKE ANY («'ね%'», 'x')", "true"],
  ["STRPOS(COLLATE(«'xA\u2060b'», 'und:ci'), «'aB'»)", "2"],
  ["REPLACE(COLLATE(«'Maß MASS'», 'und:ci'), 'mass', '-')", '"Maß -"'],
  ["SPLIT(COLLATE(«'1x2X3'», 'und:ci'), 'x')", '["1", "2", "3"]'],
  ["UPPER(COLLATE(«'a'», 'und:ci')) = 'a'", "true"],
  ["COLLATE('a', 'de:ci')", /not supported/],
]);

describeCalls("letters", [
  ["[UPPER(«'weiß ﬁ'»), UPPER(«'é'»), LOWER(«'ΟΔΟΣ'»)]", '["WEISS FI", "É", "οδος"]'],
  ["UPPER(«b'aé'»)", r`b"A\xc3\xa9"`],
  ["[INITCAP(«\"o'neil-ÉTÉ x\"»), INITCAP(«'a1b c'», «'1'»)]", `["O'neil-Été X", "A1B c"]`],
  ["REVERSE(«'ae\u0301😀'»)", '"😀\u0301ea"'],
  ["[NORMALIZE(«'e\u0301'»), NORMALIZE(«'①'», NFKC), NORMALIZE_AND_CASEFOLD(«'ẞΣ'»)]", '["é", "1", "ssσ"]'],
  ["TRANSLATE(«'a😀c'», «'😀ac'», «'12'»)", '"21"'],
  ["TRANSLATE('a', «'aa'», 'b')", /Duplicate character/],
  ["[SOUNDEX(«'Tymczak'»), SOUNDEX(«'Pfister'»), SOUNDEX(«'1é'»)]", '["T522", "P236", ""]'],
  ["[EDIT_DISTANCE(«'kitten'», 'sitting'), EDIT_DISTANCE(«'é'», 'e'), EDIT_DISTANCE(«b'é'», b'e')]", "[3, 1, 2]"],
  ["EDIT_DISTANCE(«'kitten'», 'sitting', max_distance => «2»)", "2"],
]);

describeCalls("encodings", [
  [r`[TO_HEX(«b'\xab'»), TO_BASE64(«b'\xff'»), TO_BASE32(«b'foobar'»)]`, '["ab", "/w==", "MZXW6YTBOI======"]'],
  [
    "[FROM_HEX(«'161'»), FROM_BASE64(«'YQ'»), FROM_BASE64(«'YQ=='»), FROM_BASE32(«'MZXW6==='»)]",
    r`[b"\x01a", b"a", b"a", b"foo"]`,
  ],
  ["FROM_HEX(«'fg'»)", /invalid hexadecimal/],
  ["FROM_BASE64(«'Y'»)", /invalid base64/],
  [r`[ASCII(«''»), ASCII(«b'\xff'»), UNICODE(«'😀'»), UNICODE(«''»)]`, "[0, 255, 128512, 0]"],
  ["CHR(«55296»)", /Invalid codepoint 55296/],
  ["(TO_CODE_POINTS(«''»), TO_CODE_POINTS(«'a😀'»))", "([], [97, 128512])"],
  [
    "[CODE_POINTS_TO_STRING(«[97, 233]»), CODE_POINTS_TO_STRING(«[97, NULL]»), CODE_POINTS_TO_STRING([])]",
    '["aé", NULL, ""]',
  ],
  ["CODE_POINTS_TO_BYTES(«[256]»)", /Invalid ASCII value 256/],
  [r`SAFE_CONVERT_BYTES_TO_STRING(«b'a\xff'»)`, '"a\ufffd"'],
]);

describeCalls("regular expressions", [
  [r`[REGEXP_CONTAINS(«'é'», «r'^\pL$'»), REGEXP_CONTAINS(«b'\xff'», «br'^\xff$'»)]`, "[true, true]"],
  ["REGEXP_CONTAINS(«'a'», «'('»)", /^Cannot parse regular expression: missing \)/],
  ["REGEXP_CONTAINS(«'a'», «'(?=a)'»)", /^Cannot parse regular expression/],
  ["SAFE.REGEXP_CONTAINS(«'a'», «'('»)", "NULL"],
  ["SAFE.REGEXP_EXTRACT(«CAST(RAND() AS STRING)», '[')", "NULL"],
  [
    "[REGEXP_EXTRACT(«'ab'», «'x'»), REGEXP_EXTRACT(«'ab'», «'x*'»), REGEXP_EXTRACT(«'ab'», «'(x)?b'»)]",
    '[NULL, "", NULL]',
  ],
  [r`REGEXP_EXTRACT(«'(a)'», «r'[(](?:a)(?P<n>\))'»)`, '")"'],
  [r`[REGEXP_EXTRACT(«'1 22 333'», «r'\d+'», «4», «2»), REGEXP_EXTRACT('a', '', «2»)]`, '["333", NULL]'],
  ["REGEXP_EXTRACT(«'ab'», «'(a)(b)'»)", /more than 1 capturing group/],
  ["REGEXP_EXTRACT('a', 'a', «0»)", /Position must be positive/],
  [
    "(REGEXP_EXTRACT_ALL(«'ab'», «'.*'»), REGEXP_EXTRACT_ALL(«'ab'», «''»), REGEXP_EXTRACT_ALL(«'ab'», «'^'»))",
    '(["ab"], ["", ""], [""])',
  ],
  ["(REGEXP_EXTRACT_ALL(«'a=,b='», «'=(x*)'»), REGEXP_EXTRACT_ALL(«b'ab'», «b'.'»))", '(["", ""], [b"a", b"b"])'],
  [
    "[REGEXP_INSTR(«'éaa'», «'a(a)'»), REGEXP_INSTR(«'xAyB'», «'q|(?i)a(y)b'», 1, 1, «1»), REGEXP_INSTR('a', «''»)]",
    "[3, 4, 0]",
  ],
  ["[REGEXP_INSTR(«'a-a-a'», 'a', «2», «2»), REGEXP_INSTR(«'abc'», «'(.)+'»), REGEXP_INSTR('a', 'b')]", "[5, 3, 0]"],
  ["REGEXP_INSTR('a', 'a', «CAST(NULL AS INT64)»)", "NULL"],
  [r`REGEXP_REPLACE(«'ab ab'», «'a(b)'», «r'\1\0'»)`, '"bab bab"'],
  [r`REGEXP_REPLACE(«'a'», 'a', «r'\1'»)`, /^Invalid REGEXP_REPLACE pattern/],
]);

describeCalls("FORMAT", [
  ["FORMAT('%s:%d|%05d|%-4d|%%', «'é'», «-7», «-42», «1»)", '"é:-7|-0042|1   |%"'],
  [`FORMAT("%'d %#x %#o %+.3d % d %X", «1234567», 255, 8, 5, 5, 255)`, '"1,234,567 0xff 010 +005  5 FF"'],
  ["FORMAT('%.2f %.1f %f %.1f', «0.125», «0.25», «1e21», «-0.01»)", '"0.12 0.2 1000000000000000000000.000000 -0.0"'],
  [
    "FORMAT('%e %.0E %g %g %#g %g', «12345.678», 9.5, 1e-5, 100000.0, 1.5, 999999.5)",
    '"1.234568e+04 1E+01 1e-05 100000 1.50000 1e+06"',
  ],
  ["FORMAT('%g %e %.20e', «0.0», 0.0, 1e23)", '"0 0.000000e+00 9.99999999999999916114e+22"'],
  [`FORMAT("%'.2f %08.1f %.0f", «NUMERIC '1234567.125'», -2.5, BIGNUMERIC '2.5')`, '"1,234,567.13 -00002.5 3"'],
  ["FORMAT('%f %5F', «CAST('nan' AS FLOAT64)», CAST('-inf' AS FLOAT64))", '"nan  -INF"'],
  ["FORMAT(«'%*.*s|%3s'», -4, 2, '😀bc', '😀')", '"😀b  |  😀"'],
  ["FORMAT('%t %t %t', «(1.0, ['a', NULL], b'x')», NULL, DATE '2020-01-02')", '"(1.0, [a, NULL], x) NULL 2020-01-02"'],
  [
    `(STRUCT(«'a"'»), «NUMERIC '1.5'», «JSON '{"a":1}'», «DATE '2020-01-02'»)`,
    `(STRUCT('a"'), NUMERIC "1.5", JSON '{"a":1}', DATE "2020-01-02")`,
  ],
  ["FORMAT('%s', «CAST(NULL AS STRING)»)", "NULL"],
  ["FORMAT(«'%d'», 'a')", /Invalid type for argument 2 to FORMAT/],
  ["FORMAT(«'%d %d'», 1)", /Too few arguments/],
  ["FORMAT(«'%y'», 1)", /Invalid format specifier/],
  ["FORMAT(«'%999999999d'», 1)", /too long/],
]);

describeCalls("literal arguments beside a column", [
  [
    "[INSTR(«'a/b/c'», '/', -1), INSTR(«'a/b/c'», '/', -1, 2), INSTR(«'aaa'», 'aa', -1), INSTR(«'é/'», '/', -1)]",
    "[4, 2, 2, 2]",
  ],
  ["[INSTR(«'aaaa'», 'aa', 2, 2), INSTR(«'a'», 'a', 1, 2), INSTR(«CAST(NULL AS STRING)», 'a', 2)]", "[3, 0, NULL]"],
  ["[REGEXP_INSTR(«'é12\\n3'», '[0-9]+'), REGEXP_INSTR(«'é12'», 'x|[0-9]+', 1, 1, 1)]", "[2, 4]"],
  [
    "FORMAT('%3s|%-3s|%2s|%t|%7.2f', «'é'», «'é'», «'abc'», «CAST(NULL AS INT64)», «2.5»)",
    '"  é|é  |abc|NULL|   2.50"',
  ],
  ["IF(«true», false, REGEXP_CONTAINS(«'a'», '*a'))", "false"],
]);

describeCalls("errors wait until they are reached", [
  ["[SAFE.SUBSTR(«'a'», 1, -1), SAFE.LPAD(«'a'», 3, ''), SAFE.REGEXP_EXTRACT(«'a'», 'a', 0)]", "[NULL, NULL, NULL]"],
  ["IF(«true», 'a', LEFT(«'b'», -1) || REPEAT('b', 9999999999) || RPAD('b', 9999999999))", '"a"'],
  ["SUBSTR(«CAST(NULL AS STRING)», 1, -1)", "NULL"],
]);
