const TEXT_MIMES = /^text\/|^application\/(x-)?(javascript|json|sql)\b|^image\/svg\+xml/;

/** Whether content of this kind is shown and edited as text. Attachments have no `type`. */
export function isText({ type, mime }: { type?: string; mime: string }): boolean {
  return (type !== undefined && type !== "file" && type !== "image") || TEXT_MIMES.test(mime);
}
