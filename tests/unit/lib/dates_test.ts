import assert from "node:assert/strict";
import { parseDay, parseMonth, parseTime, parseWeek } from "../../../src/lib/dates.ts";
import { seeded } from "../../support/random.ts";

Deno.test("every plain spelling of a day gives that day", () => {
  const random = seeded(1);
  for (let round = 0; round < 200; round++) {
    const date = Temporal.PlainDate.from("1990-01-01").add({ days: random.int(0, 20_000) });
    const { year, month, day } = date;
    const name = date.toLocaleString("en", { month: random.pick(["long", "short"]) });
    const spellings = [` ${date} `, `${year}/${month}/${day}`, `${date}`.replaceAll("-", ""), `${date}T23:30`];
    spellings.push(`${day} ${name} ${year}`, `${name.toUpperCase()} ${day}, ${year}`);
    if (day > 12) spellings.push(`${day}.${month}.${year}`, `${month}/${day}/${year}`);
    for (const spelling of spellings) assert.equal(parseDay(spelling, "America/Los_Angeles"), `${date}`, spelling);
  }
});

Deno.test("what is no date, or could be two, is refused", () => {
  for (const text of ["2023-02-29", "2024-13-01", "", "soon", "5 Smarch 2024", "2024-03-05T25:00", "x 1:00 2:00"]) {
    assert.throws(() => parseDay(text, "UTC"), /is not a (day|time)/, text);
  }
  assert.throws(() => parseDay("03/04/2024", "UTC"), /day first or month first/);
  assert.throws(() => parseWeek("2024-W53"), /W52/);
  assert.deepEqual([parseWeek("2026w53"), parseMonth("2024/3"), parseMonth("03/2024"), parseMonth("Mar 2024")], [
    "2026-W53",
    ...Array(3).fill("2024-03"),
  ]);
});

Deno.test("a time's local and UTC forms are the same instant, by the zone's rules", () => {
  const random = seeded(2);
  for (let round = 0; round < 200; round++) {
    const zone = random.pick(["Europe/Berlin", "America/St_Johns", "Asia/Kathmandu", "UTC"]);
    const zoned = Temporal.Instant.fromEpochMilliseconds(random.int(1e12, 2e12)).toZonedDateTimeISO(zone);
    const wall = zoned.toPlainDateTime().toString({ smallestUnit: "millisecond" });
    const expected = {
      local: wall.replace("T", " ") + zoned.offset.replace(":", ""),
      utc: new Date(zoned.epochMilliseconds).toISOString().replace("T", " "),
    };
    for (const spelling of [wall, expected.local, expected.utc]) assert.deepEqual(parseTime(spelling, zone), expected);
  }
});
