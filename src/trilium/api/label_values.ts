import { parseDay, parseTime } from "../../lib/dates.ts";
import { quote, UserError } from "../../lib/errors.ts";

// The one spelling in which Trilium's forms and views understand each type of label value.

/** Returns undefined for a text that is no value of the type. */
type Reader = (text: string, timeZone: string) => string | undefined;

function readNumber(given: string): string | undefined {
  const text = given.replace(/^\+/, "").replace("−", "-");
  if (/^-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text)) return text;
  // `1,234` alone could have a decimal comma or a thousands separator.
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  if (/^-?\d+,\d+$/.test(text)) return text.replace(",", ".");
  if (/^-?\d{1,3}(?:[,\s']\d{3})+(?:\.\d+)?$/.test(text)) return text.replace(/[,\s']/g, "");
  if (/^-?\d{1,3}(?:[.\s]\d{3})+,\d+$/.test(text)) return text.replace(/[.\s]/g, "").replace(",", ".");
}

function readBoolean(text: string): string | undefined {
  if (/^(?:true|yes|on|1|)$/i.test(text)) return "true";
  if (/^(?:false|no|off|0)$/i.test(text)) return "false";
}

function readTime(text: string): string | undefined {
  const [, hours, minutes, half] = /^(\d\d?)(?:[:.h]([0-5]\d)(?::[0-5]\d)?)? ?(?:([ap])\.?m\.?)?$/i.exec(text) ?? [];
  if (!hours || (!minutes && !half) || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? Number(hours) % 12 + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  return `${String(hour).padStart(2, "0")}:${minutes ?? "00"}`;
}

export function hasTimeOfDay(text: string): boolean {
  return /\d:\d\d/.test(text);
}

function readDateTime(text: string, timeZone: string): string {
  const instant = Temporal.Instant.from(parseTime(text, timeZone).utc);
  return instant.toZonedDateTimeISO(timeZone).toPlainDateTime().toString({ smallestUnit: "minute" });
}

function readUrl(text: string): string | undefined {
  if (/^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?::\d+)?(?:[/?#]\S*)?$/i.test(text)) return `https://${text}`;
  if (/^(?:javascript|vbscript|data):$/.test(URL.parse(text)?.protocol ?? "")) return undefined;
  return URL.canParse(text) && !/^[^/]*\s/.test(text) ? text : undefined;
}

function readColor(text: string): string | undefined {
  const digits = /^#?([\da-f]{6})$|^#([\da-f]{3})$/i.exec(text);
  return digits ? `#${digits[1] ?? digits[2]!.replace(/./g, "$&$&")}`.toLowerCase() : undefined;
}

function readGeolocation(text: string): string | undefined {
  const parts =
    /^(?:geo:|[([])?\s*([+-]?\d+(?:\.\d+)?)°? ?([NS])?(?:\s*[,;]\s*|\s+)([+-]?\d+(?:\.\d+)?)°? ?([EW])?\s*[)\]]?$/i
      .exec(text.replaceAll("−", "-"));
  if (!parts) return undefined;
  const signed = (number: string, side = ""): number => /[SW]/i.test(side) ? -Math.abs(Number(number)) : Number(number);
  const [latitude, longitude] = [signed(parts[1]!, parts[2]), signed(parts[3]!, parts[4])];
  if (Math.abs(latitude) > 90 || Math.abs(longitude) > 180) return undefined;
  return /^-?[\d.]+,-?[\d.]+$/.test(text) ? text : `${latitude},${longitude}`;
}

function readRecurrence(text: string): string | undefined {
  if (!/\bFREQ=(?:YEAR|MONTH|WEEK|DAI|HOUR|MINUTE|SECOND)LY\b/i.test(text)) return undefined;
  return (/^[A-Z]+=/i.test(text) ? `RRULE:${text}` : text).toUpperCase();
}

const TYPES: Record<string, { read: Reader; expected: string }> = {
  number: { read: readNumber, expected: "a number such as 1234.5, with no unit" },
  boolean: { read: readBoolean, expected: "true or false" },
  date: {
    read: (text, timeZone) => hasTimeOfDay(text) ? undefined : parseDay(text, timeZone),
    expected: "a day as YYYY-MM-DD",
  },
  datetime: { read: readDateTime, expected: "a time as YYYY-MM-DDTHH:MM" },
  time: { read: readTime, expected: "a time of day as HH:MM" },
  url: { read: readUrl, expected: "an address such as https://example.org" },
  color: { read: readColor, expected: "a colour as #rrggbb" },
  geolocation: { read: readGeolocation, expected: "latitude and longitude in degrees, such as 48.858,2.294" },
  recurrence: { read: readRecurrence, expected: "a rule such as RRULE:FREQ=WEEKLY;COUNT=4" },
};

type TypedLabel = { name: string; value: string; valueType?: string };

/** The value in its type's spelling, or a `UserError`. An empty value clears a field, but a bare boolean label is true. */
export function typedValue({ name, value, valueType = "text" }: TypedLabel, timeZone: string): string {
  const type = TYPES[valueType];
  if (!type) return value;
  const text = value.trim();
  if (text === "" && valueType !== "boolean") return "";
  let problem = `${quote(value)} is not.`;
  try {
    const read = type.read(text, timeZone);
    if (read !== undefined) return read;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problem = error.message;
  }
  throw new UserError(`Here #${name} must be ${type.expected}: ${problem}`);
}
