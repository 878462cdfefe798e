// Logs in, and then opens the console.
import { get, hasLogin, logIn, me, Refusal } from "./api.js";
import { openFrame } from "./frame.js";
import { loadParser } from "./markup/markdown.js";
import { confirmLink, showLogin } from "./pages/login.js";
import { causeOf, complain } from "./ui/toast.js";

const PREFIX = "#token=";

async function start() {
  const parser = loadParser().catch(complain);
  let fault = "";
  if (location.hash.startsWith(PREFIX)) {
    const token = location.hash.slice(PREFIX.length);
    history.replaceState(null, "", "/");
    await logIn(token, confirmLink).catch((error) => (fault = causeOf(error)));
  }
  if (!hasLogin()) return showLogin(fault);
  try {
    Object.assign(me, await get("/auth/me"));
  } catch (error) {
    // The page is being reloaded without the login.
    return error instanceof Refusal && error.status === 401 ? undefined : showLogin(causeOf(error));
  }
  await parser;
  openFrame();
  if (fault) complain(fault);
}

addEventListener("hashchange", () => location.hash.startsWith(PREFIX) && location.reload());
addEventListener("unhandledrejection", (event) => {
  complain(event.reason);
  if (event.reason instanceof Refusal) event.preventDefault();
});
// A file that misses the composer would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (event instanceof DragEvent && event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
await start();
