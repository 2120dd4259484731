import { SOURCE } from "../support/process.ts";
import { testProgram } from "./cases/mod.ts";

testProgram("source", () => SOURCE);
