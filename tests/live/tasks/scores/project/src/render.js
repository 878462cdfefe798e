import { best } from "./leaderboard.js";

export function render(scores) {
  return best(scores, 3).map((score, index) => `${index + 1}. ${score}`);
}
