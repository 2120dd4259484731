// A small invented notebook for the demo.
import type { Backend } from "./backend.ts";

const link = (noteId: string, text: string) => `<a class="reference-link" href="#root/${noteId}">${text}</a>`;
const list = (tag: string, ...items: string[]) =>
  `<${tag}>${items.map((item) => `<li>${item}</li>`).join("")}</${tag}>`;
const admonition = (kind: string, text: string) => `<aside class="admonition ${kind}"><p>${text}</p></aside>`;

/** An item that starts with "x " is done. */
function todos(...items: string[]): string {
  const boxes = items.map((item) =>
    `<li><label class="todo-list__label"><input type="checkbox"${item.startsWith("x ") ? ' checked="checked"' : ""}` +
    ` disabled="disabled"><span class="todo-list__label__description">${item.replace(/^x /, "")}</span></label></li>`
  );
  return `<ul class="todo-list">${boxes.join("")}</ul>`;
}

function table(head: string[], ...rows: string[][]): string {
  const row = (tag: string, cells: string[]) => `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join("")}</tr>`;
  const body = rows.map((cells) => row("td", cells)).join("");
  return `<figure class="table"><table><thead>${row("th", head)}</thead><tbody>${body}</tbody></table></figure>`;
}

/** Adds the notes, and a journal entry for each of the last three days. Gives the ids of the notes by title. */
export async function addSampleNotes(trilium: Backend): Promise<Record<string, string>> {
  const ids: Record<string, string> = {};
  async function add(parent: string, title: string, html: string[] = [], labels = {}, extra = {}) {
    const noteId = ids[title] = await trilium.note(parent, title, html.join(""), extra);
    for (const [name, value] of Object.entries<string>(labels)) await trilium.label(noteId, name, value);
    return noteId;
  }

  const inbox = await add("root", "Inbox", [], { inbox: "" });
  await add(inbox, "Bike service", [
    "<p>The rear brake rubs and the chain has done about 3,000&nbsp;km.</p>",
    todos("Book the workshop", "Ask about puncture-proof tyres"),
  ]);

  const projects = await add("root", "Projects");
  const quotes = await add(projects, "Worktop quotes", [
    table(
      ["Material", "Price", "Lead time"],
      ["Oiled oak", "€1,150", "2 weeks"],
      ["Quartz", "€2,480", "5 weeks"],
      ["Laminate", "€420", "in stock"],
    ),
    "<p>Oak needs oiling twice a year. The quartz price includes cutting for the sink &amp; hob.</p>",
  ]);
  const kitchen = await add(projects, "Kitchen renovation", [
    "<p>The budget is <strong>€9,000</strong>, of which €3,200 is spent.</p><h2>Decisions</h2>",
    list("ul", "The sink stays under the window.", `Oak worktop: see ${link(quotes, "Worktop quotes")}.`),
    "<h2>Next steps</h2>",
    todos("x Measure the north wall", "x Order the cabinets", "Book the electrician", "Choose tiles"),
    admonition("warning", "The induction hob needs its own circuit <em>before</em> the cabinets go in."),
  ], { project: "", status: "active" });
  const trip = await add(projects, "Walking trip in the Dolomites", [
    "<p>Five days from hut to hut in early September.</p><h2>Stages</h2>",
    table(["Day", "Distance", "Ascent"], ["1", "11 km", "900 m"], ["2", "15 km", "650 m"], ["3", "13 km", "1,100 m"]),
    "<h2>To book</h2>",
    todos("x Night train", "Huts for days 2 and 3", "Mountain rescue insurance"),
  ], { project: "", status: "planning" });
  await add(trip, "Packing list", [
    todos("x Sleeping bag liner", "Rain jacket", "Blister plasters", "Cash for the huts"),
  ]);
  await add(projects, "Balcony planters", ["<p>Finished in May. Larch boards, lined with pond foil.</p>"], {
    project: "",
    status: "done",
    archived: "",
  });

  const recipes = await add("root", "Recipes");
  const starter = await add(recipes, "Sourdough starter", [
    "<p>Feed it weekly with equal weights of rye flour and water, and keep it in the fridge.</p>",
    admonition("tip", "A smell of acetone means it is hungry, not dead."),
  ], { recipe: "" });
  const loaf = await add(recipes, "Weekend loaf", [
    "<h2>Ingredients</h2>",
    list("ul", "500 g bread flour", "360 g water", `100 g ${link(starter, "Sourdough starter")}`, "10 g salt"),
    "<h2>Method</h2>",
    list(
      "ol",
      "Mix, then fold four times in two hours.",
      "Shape and chill overnight.",
      "Bake 45 minutes at 230&nbsp;°C.",
    ),
  ], { recipe: "", rating: "5" });
  await add(recipes, "Red lentil soup", [
    "<p>Soften an onion with cumin, add 250 g of lentils and a litre of stock, and simmer for 20 minutes. ",
    'Add the lemon <span style="background-color:hsl(60,75%,60%);">off the heat</span>.</p>',
  ], { recipe: "", rating: "4" });

  const lab = await add("root", "Home lab");
  const script = await add(
    lab,
    "backup.sh",
    ["#!/bin/sh\nset -eu\nrsync -a --delete /srv/photos/ /mnt/backup/photos/\n"],
    {},
    {
      type: "code",
      mime: "text/x-sh",
    },
  );
  await add(lab, "Backup plan", [
    `<p>${link(script, "backup.sh")} runs every night. A second disk is swapped monthly and kept at the office.</p>`,
    '<h2>Schedule</h2><pre><code class="language-text-x-sh">30 2 * * * /usr/local/bin/backup.sh</code></pre>',
    todos("Test a restore of last year's photos"),
  ]);
  await add(lab, "Network", ["graph LR\n  Modem --> Router\n  Router --> NAS\n  Router --> Printer\n"], {}, {
    type: "mermaid",
  });

  const reading = await add("root", "Reading");
  await add(reading, "Walden", [
    "<p>Best where it is concrete: he prices the cabin down to the nails. ",
    `It made me start writing down what the ${link(kitchen, "Kitchen renovation")} really costs.</p>`,
  ], { book: "", year: "1854" });
  await add(reading, "The Voyage of the Beagle", ["<p>Stopped at the chapter on Tierra del Fuego.</p>"], {
    book: "",
    year: "1839",
  });

  await add("root", "Medical records", ["<p>Blood test results and prescriptions.</p>"], { excludeFromLlm: "" });

  await add("root", "Journal", [], { calendarRoot: "", sorted: "" });
  const entries = [
    `<p>The cabinets arrive in three weeks, so the electrician is urgent: ${link(kitchen, "Kitchen renovation")}.</p>`,
    `<p>Baked the ${link(loaf, "Weekend loaf")} with a fifth of rye. Denser, but it keeps better.</p>`,
    `<p>Walked 14 km with a full pack to train for the ${link(trip, "Walking trip in the Dolomites")}.</p>`,
  ];
  for (const [daysAgo, html] of entries.entries()) {
    const date = new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);
    const { noteId } = await trilium.etapi("GET", `calendar/days/${date}`);
    await trilium.etapi("PUT", `notes/${noteId}/content`, await trilium.content(noteId) + html);
  }
  return ids;
}
