// One score over time, below the timeline and to its scale, with the events that the game marks on it.

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

class Curve {
  constructor(parts, match, onSeek) {
    const { score, title, marks } = match.curve;
    const column = match.scoreNames.indexOf(score);
    const values = match.scores.map(([tick, totals]) => [tick, totals[0][column]]);
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((best, [, value]) => pick(best, value), 0));
    const across = (tick) => (100 * tick) / (match.end || 1);
    const up = (value) => (100 * (value - low)) / (high - low || 1);
    const corners = values.flatMap(([tick, value], at) => [tick, values[at + 1]?.[0] ?? match.end].map((end) => `${across(end)},${100 - up(value)}`));
    const line = drawn("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, drawn("path", { d: `M0,100 ${corners.join(" ")} V100` }), drawn("polyline", { points: corners.join(" ") }));
    const pins = match.curveMarks.map(([tick, event]) => {
      const [word, style] = marks[event];
      // A loss sits at the height that it fell from. A gain may reach the scores a frame after its event.
      const before = match.latest(values, tick - 1) ?? 0;
      const height = style === "loss" ? before : match.latest(values, match.ticks.find((frame) => frame >= tick) ?? tick) ?? 0;
      const place = { "--at": `${across(tick)}%`, "--height": `${up(height)}%` };
      return element("button", { className: `pin ${style}`, title: `${match.clockAt(tick)} ${word}`, tabIndex: -1, onclick: () => onSeek(tick), ...place });
    });
    this.plot = element("div", { className: "plot", role: "img", ariaLabel: `${title} over time` }, line, ...pins, element("i", { className: "playhead" }));
    this.plot.onclick = (event) => event.target === this.plot && onSeek((event.offsetX / this.plot.clientWidth) * match.end);
    const scale = [high.toLocaleString("en"), title, low.toLocaleString("en")].map((text) => element("span", {}, text));
    parts.curve.replaceChildren(element("p", {}, ...scale), this.plot);
    parts.curve.hidden = false;
    const count = (event) => match.curveMarks.filter(([, name]) => name === event).length;
    const keys = Object.entries(marks).map(([event, [word, style]]) => element("span", {}, element("i", { className: `pin ${style}` }), `${word} (${count(event)})`));
    parts.legend.replaceChildren(...(match.triggers.length || match.sights.length ? parts.legend.children : []), ...keys);
    this.end = match.end || 1;
  }

  show(tick) {
    this.plot.style.setProperty("--now", tick / this.end);
  }
}
