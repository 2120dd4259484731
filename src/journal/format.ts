import type { StoredFormat } from "../state/folder.ts";

export const JOURNAL_FILE = "journal.db";

/**
 * The journal is users' data. Its format is these tables together with the JSON of each kind of change, so any change
 * but a new optional field needs a migration. tests/fixtures/journal-1/journal.db must open in every later release.
 */
export const JOURNAL_FORMAT: StoredFormat = {
  name: "journal",
  migrations: [
    `CREATE TABLE operations (
       seq INTEGER PRIMARY KEY AUTOINCREMENT,
       id TEXT NOT NULL UNIQUE,
       backend TEXT NOT NULL,
       notebook TEXT NOT NULL,
       time INTEGER NOT NULL,
       lastWriteTime INTEGER NOT NULL,
       expires INTEGER NOT NULL,
       client TEXT NOT NULL,
       tool TEXT NOT NULL,
       process TEXT NOT NULL,
       status TEXT NOT NULL,
       isIndivisible INTEGER NOT NULL,
       undoes TEXT,
       deletes INTEGER NOT NULL,
       undoDeletes INTEGER NOT NULL
     );
     CREATE INDEX operations_by_time ON operations (time);
     CREATE INDEX operations_by_expiry ON operations (expires);

     CREATE TABLE changes (
       seq INTEGER PRIMARY KEY AUTOINCREMENT,
       operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
       subject TEXT NOT NULL,
       state TEXT NOT NULL,
       reverts INTEGER,
       json TEXT NOT NULL
     );
     CREATE INDEX changes_by_operation ON changes (operation);
     CREATE INDEX changes_by_reverted ON changes (reverts) WHERE reverts IS NOT NULL;

     CREATE TABLE contents (
       change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
       field TEXT NOT NULL,
       bytes BLOB NOT NULL,
       PRIMARY KEY (change, field)
     );

     CREATE TABLE subjects (
       subject TEXT NOT NULL,
       change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
       PRIMARY KEY (subject, change)
     ) WITHOUT ROWID;
     CREATE INDEX subjects_by_change ON subjects (change);`,
  ],
};
