import { initSync, Model } from "@ironcalc/wasm";
import { loadIronCalc } from "../../../sandbox/wasm.js";
import { cellName } from "./references.ts";
import { type PlacedCell, pluginData, sheetsOf, type Value, valueOf, type Workbook } from "./workbook.ts";

// The formula engine, IronCalc. It counts rows and columns from 1.

/** `sheet` is an index into `sheetsOf`. */
export type Position = Pick<PlacedCell, "row" | "column"> & { sheet: number };

/** `isError` goes with a text such as `#DIV/0!`. `spills` says that the result fills more than one cell. */
export type Result = { value: Value; isError: boolean; spills: boolean };

const wasm = await loadIronCalc();

/** As Excel's TYPE() gives them. */
const TYPES = { number: 1, boolean: 4, error: 16 };

export class Engine {
  readonly #model: Model;
  /** A sheet of our own, for formulas that ask about the others. */
  readonly #scratch: number;
  readonly #sheetNames: string[];

  constructor(workbook: Workbook) {
    initSync({ module: wasm });
    const model = this.#model = new Model("workbook", "en", "UTC", "en");
    model.pauseEvaluation();
    this.#sheetNames = sheetsOf(workbook).map(({ name }, at) => name || `Sheet${at + 1}`);
    this.#scratch = this.#sheetNames.length;
    for (let at = 0; at < this.#scratch; at++) model.newSheet();
    // In two steps, since a name may be the one that a later sheet has so far.
    for (let at = 0; at <= this.#scratch; at++) model.renameSheet(at, crypto.randomUUID().slice(-12));
    this.#sheetNames.forEach((name, at) => model.renameSheet(at, name));
    const defined = pluginData(workbook, /DEFINED_NAME/).flatMap(({ data }) => Object.values(data));
    for (const { name, formulaOrRefString, localSheetId } of defined) {
      const scope = workbook.sheetOrder.indexOf(localSheetId);
      try {
        model.newDefinedName(name, scope < 0 ? undefined : scope, formulaOrRefString.replace(/^=/, ""));
      } catch {
        // Formulas that use the name then count as ones that cannot be computed.
      }
    }
  }

  /** The names, as `partsOf` gives them, that mean nothing to the engine. */
  unknownAmong(names: string[]): Set<string> {
    const model = this.#model;
    names.forEach((name, at) => model.setUserInput(this.#scratch, at + 1, 1, `=${name.replace("(", "()")}`));
    model.evaluate();
    return new Set(
      names.filter((_, at) => /^#(?:NAME|N\/IMPL)/.test(model.getFormattedCellValue(this.#scratch, at + 1, 1))),
    );
  }

  /** Enters the cell's formula, or with `asValue` what the cell holds now. */
  enter({ sheet, row, column, cell, formula }: Position & PlacedCell, asValue: boolean): void {
    const value = valueOf(cell);
    const isError = formula !== undefined && /^#[A-Z/0]+[!?]?$/.test(String(value));
    const input = formula && !asValue ? formula : typeof value === "string" && !isError ? `'${value}` : value;
    if (input !== undefined) this.#model.setUserInput(sheet, row + 1, column + 1, String(input));
  }

  /** Computes every formula, and returns the results at these positions. */
  results(positions: Position[]): Result[] {
    const model = this.#model;
    // The engine gives out only formatted text. A number that is joined to an empty text keeps all its digits.
    positions.forEach(({ sheet, row, column }, at) => {
      const name = this.#sheetNames[sheet]!.replaceAll("'", "''");
      model.setUserInput(this.#scratch, at + 1, 2, `='${name}'!${cellName({ row, column })}&""`);
    });
    model.evaluate();
    return positions.map(({ sheet, row, column }, at) => {
      const text = model.getFormattedCellValue(this.#scratch, at + 1, 2);
      const type = model.getCellType(sheet, row + 1, column + 1);
      const shape = model.getCellArrayStructure(sheet, row + 1, column + 1);
      return {
        // Spreadsheets keep 15 digits, which hides that 0.1 + 0.2 is not quite 0.3.
        value: type === TYPES.number
          ? Number(Number(text).toPrecision(15))
          : type === TYPES.boolean
          ? /true/i.test(text)
          : text,
        isError: type === TYPES.error,
        spills: text === "#SPILL!" || (typeof shape === "object" && Object.values(shape)[0]!.join() !== "1,1"),
      };
    });
  }
}
