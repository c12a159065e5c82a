// Shows the page that the address names: `#match=3&t=1:42&seat=2&trigger=17`, or else the overview.

const overview = new Overview(document.getElementById("overview"));
const replayMain = document.getElementById("replay");
let replay = null;
let overviewScroll = null;

async function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const key = address.get("match")?.replace(/^0+/, "");
  if (key && replay?.key === key) return replay.goTo(address);
  const returning = overview.main.hidden;
  if (key && !returning) overviewScroll = scrollY;
  replay?.close();
  replay = null;
  [overview.main.hidden, replayMain.hidden] = [Boolean(key), !key];
  if (key) {
    scrollTo(0, 0);
    const opened = await openReplay(replayMain, key, overview.contents());
    if (opened) (replay = opened).goTo(address);
  } else {
    replayMain.replaceChildren();
    if (returning) scrollTo(0, overviewScroll ?? 0);
    if (returning || !overview.main.querySelector(".chart[data-drawn]")) await overview.drawCharts();
  }
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => replay?.press(event));
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  replay?.board.readTheme();
  replay?.draw();
  overview.drawCharts();
};
route();
if (LIVE) overview.keepUpToDate(() => replay || route());
