// Text from recordings, targets and file names stays text wherever it is shown.

/** Spells out what a terminal would obey and what would reorder the text around it. Lines and tabs stay. */
export function visible(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, spell);
}

/** For a notification or a prompt, which turns [text](command:…) into a link. */
export function plainText(message: string): string {
  return visible(message).replaceAll("](", "] (");
}

/** For one line of a quick pick or a tree, which turns $(name) into an icon. */
export function plainLabel(label: string): string {
  return visibleLine(label).replace(/\$(?=\()/g, "$$\u200b");
}

export function visibleLine(text: string): string {
  return visible(text).replaceAll("\n", spell);
}

function spell(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
