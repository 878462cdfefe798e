/** The best scores, highest first. */
export function best(scores, count) {
  return [...scores].sort().reverse().slice(0, count);
}
