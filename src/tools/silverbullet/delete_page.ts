import { defineTool } from "../define.ts";
import { IfMatch, PageName } from "./shared.ts";

export const sbDeletePage = defineTool({
  name: "sb_delete_page",
  backend: "silverbullet",
  access: "delete",
  compact: true,
  description: "Delete a SilverBullet page. There is no trash: only undo brings it back, while this server runs.",
  input: { page: PageName, ifMatch: IfMatch },
  async run({ page, ifMatch }, { space }) {
    const name = await space.deletePage(page, ifMatch);
    return { fields: { page: name, result: "deleted" } };
  },
});
