// Every rule on what a caller may see or change in Trilium. Import it as `access`, so that each check stands out.
export * from "./attribute_rules.ts";
export * from "./calendar.ts";
export * from "./deletion.ts";
export * from "./exclusion.ts";
export * from "./hidden.ts";
export * from "./html.ts";
export * from "./lookup.ts";
export * from "./owned.ts";
export * from "./placement.ts";
export * from "./queries.ts";
export * from "./references.ts";
export * from "./rights.ts";
export * from "./scripts.ts";
export * from "./sharing.ts";
export * from "./templates.ts";
export * from "./visibility.ts";
