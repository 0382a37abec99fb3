/** Whether the text holds the characters in this order, with or without others between them. */
export function isSubsequence(characters: string[], text: string): boolean {
  let from = 0;
  return characters.every((character) => {
    from = text.indexOf(character, from) + 1;
    return from > 0;
  });
}
