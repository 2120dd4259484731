import { quote, UserError } from "../../../lib/errors.ts";
import { readJson } from "../json.ts";
import { Engine, type Position } from "./engine.ts";
import { cellName, covers, partsOf, type Reference } from "./references.ts";
import { cellsOf, type PlacedCell, setValue, sheetsOf, SpreadsheetJson, valueOf, type Workbook } from "./workbook.ts";

// Trilium's editor stores each formula's result, and computes nothing when it opens a note. So whoever changes an input must.

type Entry = Position & PlacedCell & { name: string };
type Formula = Entry & { formula: string; references: Reference[]; names: string[] };

/** Their inputs cannot be told from the formula's text. */
const INDIRECT = new Set(["INDIRECT(", "OFFSET(", "ROW("]);

const keyOf = (sheetName: string, cell: { row: number; column: number }): string =>
  `${sheetName}!${cellName(cell)}`.toLowerCase();

function entriesOf(workbook: Workbook | undefined): Map<string, Entry> {
  const entries = (workbook ? sheetsOf(workbook) : []).flatMap((each, sheet) =>
    cellsOf(each).map((placed) => ({ ...placed, sheet, name: each.name ?? "" }))
  );
  return new Map(entries.map((entry) => [keyOf(entry.name, entry), entry]));
}

/** The cells whose value or formula differs, and the formulas that have no result. */
function changedCells(before: Map<string, Entry>, after: Map<string, Entry>): Entry[] {
  const inputOf = (entry?: Entry): unknown => entry && (entry.formula ?? valueOf(entry.cell));
  const lacksResult = (entry?: Entry): boolean => entry?.formula !== undefined && valueOf(entry.cell) === undefined;
  return [...new Map([...before, ...after])]
    .filter(([key]) => inputOf(before.get(key)) !== inputOf(after.get(key)) || lacksResult(after.get(key)))
    .map(([, entry]) => entry);
}

/** The formulas that are among the changed cells, or take their value from one, in any number of steps. */
function dependents(formulas: Formula[], changed: Entry[]): Set<Formula> {
  const links = formulas.flatMap((formula) => {
    const own: Reference = { from: formula };
    return [own, ...formula.references].map((reference) => (
      { formula, reference, sheet: (reference.sheet ?? formula.name).toLowerCase() }
    ));
  });
  const ranges = links.filter(({ reference }) => reference.to);
  const singles = Map.groupBy(
    links.filter(({ reference }) => !reference.to),
    ({ sheet, reference }) => keyOf(sheet, reference.from as Position),
  );
  const mayReadAnything = ({ names }: Formula): boolean =>
    names.some((name) => INDIRECT.has(name) || !/\($|^(?:TRUE|FALSE)$/.test(name));
  const found = new Set(changed.length > 0 ? formulas.filter(mayReadAnything) : []);
  const pending: Entry[] = [...changed, ...found];
  for (let cell = pending.pop(); cell; cell = pending.pop()) {
    const { row, column } = cell;
    const name = cell.name.toLowerCase();
    const covering = ranges.filter(({ sheet, reference }) => sheet === name && covers(reference, row, column));
    for (const { formula } of [...singles.get(keyOf(name, cell)) ?? [], ...covering]) {
      if (!found.has(formula)) pending.push(formula);
      found.add(formula);
    }
  }
  return found;
}

function cannotCompute(formula: Formula, reason: string): UserError {
  return new UserError(`${formula.name}!${cellName(formula)} has ${quote(formula.formula)}, ${reason}`);
}

/** A sandboxed job. Returns `after` with the current result of each formula; fails if one would be left stale. */
export function recalculate({ before, after }: { before: string; after: string }): string {
  const json = readJson(SpreadsheetJson, after)!;
  const entries = entriesOf(json.workbook);
  const formulas = [...entries.values()].flatMap((entry): Formula[] =>
    entry.formula ? [{ ...entry, formula: entry.formula, ...partsOf(entry.formula) }] : []
  );
  const affected = dependents(formulas, changedCells(entriesOf(readJson(SpreadsheetJson, before)?.workbook), entries));
  if (affected.size === 0) return after;

  const engine = new Engine(json.workbook);
  const unknown = engine.unknownAmong([...new Set(formulas.flatMap(({ names }) => names))]);
  // LET and LAMBDA define names of their own.
  const unknownIn = ({ names }: Formula): string | undefined =>
    names.find((name) =>
      unknown.has(name) && (name.endsWith("(") || !names.some((each) => /^(LET|LAMBDA)\($/.test(each)))
    );
  for (const entry of entries.values()) if (!entry.formula) engine.enter(entry, true);
  for (const formula of formulas) {
    const name = unknownIn(formula);
    if (name && affected.has(formula)) throw cannotCompute(formula, `and ${name.replace("(", "")} is unknown here`);
    engine.enter(formula, name !== undefined);
  }

  const computed = formulas.filter((formula) => !unknownIn(formula));
  let isChanged = false;
  engine.results(computed).forEach(({ value, isError, spills }, at) => {
    const formula = computed[at]!;
    if (affected.has(formula)) {
      if (spills) throw cannotCompute(formula, "whose result fills several cells");
      if (isError && /^#(?:ERROR|NAME|N\/IMPL)/.test(String(value))) {
        throw cannotCompute(formula, "which is not understood here");
      }
      if (isError && value === "#CIRC!") throw cannotCompute(formula, "which depends on itself");
    } else if (isError || spills) return;
    // A formula that the change does not reach is put right too, where an earlier writer left it stale.
    const stored = valueOf(formula.cell);
    if (value === (typeof stored === "number" ? Number(stored.toPrecision(15)) : stored)) return;
    setValue(formula.cell, value);
    isChanged = true;
  });
  return isChanged ? JSON.stringify(json) : after;
}
