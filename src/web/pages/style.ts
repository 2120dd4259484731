/** The pages' one style sheet. It is a string so that it ships in every form of the program. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f3; --card: #fff; --line: #dcdfd8; --field: #858d84; --text: #1d231f; --muted: #5b655e;
  --accent: #1f7044; --on-accent: #fff; --good: #e2f4e8; --bad: #fce9e7; --danger: #b0281c; --warn: #fbf3d9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131614; --card: #1c211e; --line: #323a35; --field: #727d75; --text: #e6eae6; --muted: #a0aba3;
    --accent: #6fcf97; --on-accent: #0e1f15; --good: #173525; --bad: #3f1f1d; --danger: #ff9b90; --warn: #35301a;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 0 1rem 3rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
body.wide { max-width: 52rem; }
body.narrow { max-width: 32rem; padding-top: 3vh; }
header { display: flex; align-items: center; gap: 1rem; min-height: 4rem; white-space: nowrap; }
header form { margin-left: auto; }
.brand { display: flex; align-items: center; gap: .5rem; font-weight: 650; }
.brand img { width: 1.25rem; height: 1.25rem; }
nav { display: flex; flex-wrap: wrap; gap: .25rem; }
nav a { padding: .5rem .8rem; border-radius: 2rem; color: var(--muted); text-decoration: none; }
nav a:hover { color: var(--text); }
nav a[aria-current="page"] { background: var(--good); color: var(--text); font-weight: 600; }
h1 { margin: .75rem 0 .25rem; font-size: 1.5rem; line-height: 1.25; }
.card h1 { margin: 0 0 .75rem; }
h2 { margin: 0; font-size: 1.05rem; }
p { margin: .5rem 0; }
a { color: var(--accent); }
code, pre { font: .875rem/1.5 ui-monospace, monospace; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.muted, .hint, small, dt { color: var(--muted); font-weight: 400; }
.hint, small { display: block; margin: .25rem 0 0; font-size: .875rem; }
.empty { padding: 2.5rem 1rem; border: 1px dashed var(--field); border-radius: .75rem; color: var(--muted); text-align: center; }
.cards { display: grid; gap: .75rem; margin: 1rem 0; padding: 0; list-style: none; }
.card { min-width: 0; padding: 1rem 1.25rem; border: 1px solid var(--line); border-radius: .75rem; background: var(--card); }
.narrow .card { padding: 1.5rem; }
.row { display: flex; align-items: start; justify-content: space-between; gap: 1rem; }
.facts { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; margin: .75rem 0 0; }
dd { margin: 0; }
.notice { margin: 1rem 0; padding: .6rem .85rem; border-radius: .5rem; background: var(--warn); font-size: .925rem; white-space: normal; }
.notice.good { background: var(--good); }
.notice.bad { background: var(--bad); }
input + .hint { margin-top: .5rem; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
legend, label[for] { display: block; margin: 0 0 .35rem; padding: 0; font-weight: 600; }
label[for] { margin-top: 1rem; }
input:not([type="radio"]) {
  width: 100%; min-height: 2.75rem; padding: .5rem .75rem; border: 1px solid var(--field); border-radius: .5rem;
  background: var(--card); color: inherit; font: inherit;
}
.choice {
  display: flex; gap: .75rem; margin-bottom: .4rem; padding: .55rem .8rem; border: 1px solid var(--line);
  border-radius: .5rem; cursor: pointer;
}
.choice input { flex: none; width: 1.1rem; height: 1.1rem; margin: .2rem 0 0; accent-color: var(--accent); }
.choice small { margin: 0; }
.choice:has(:checked) { border-color: var(--accent); background: var(--good); }
.choice:has(:disabled) { border-style: dashed; color: var(--muted); cursor: not-allowed; }
.actions { display: flex; gap: .75rem; margin-top: 1.25rem; }
.actions button { flex: 1; }
button {
  min-height: 2.75rem; padding: .4rem 1.1rem; border: 1px solid var(--field); border-radius: .5rem; background: none;
  color: inherit; font: inherit; font-weight: 600; white-space: nowrap; cursor: pointer;
}
button:hover { background: var(--page); }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
button.primary:hover { filter: brightness(1.1); }
button.danger { color: var(--danger); }
button.quiet { padding: 0 .25rem; border: 0; color: var(--muted); font-weight: 400; }
.tag { margin-left: .35rem; padding: .1rem .55rem; border-radius: 1rem; background: var(--warn); font-size: .8rem; font-weight: 500; white-space: nowrap; }
.what { margin: .5rem 0 0; padding: 0; list-style: none; }
.what > li + li { margin-top: .75rem; }
.diff { margin: .35rem 0 0; border: 1px solid var(--line); border-radius: .5rem; overflow: hidden; white-space: pre-wrap; }
.diff > * { display: block; padding: .15rem .6rem .15rem 1.7rem; text-indent: -1.1rem; text-decoration: none; }
.diff ins { background: var(--good); }
.diff del { background: var(--bad); }
.diff span { color: var(--muted); }
.diff mark { border-radius: .2rem; background: color-mix(in srgb, var(--accent) 28%, transparent); color: inherit; }
.diff del mark { background: color-mix(in srgb, var(--danger) 28%, transparent); }
.filter { margin-top: .75rem; }
.filter a { padding: .35rem .8rem; border: 1px solid var(--line); font-size: .925rem; }
.pager { justify-content: space-between; }
@media (max-width: 30rem) {
  .wide .brand span { display: none; }
  header { gap: .6rem; }
  .card, .narrow .card { padding: 1rem; }
}
`;
