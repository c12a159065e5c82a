// Small helpers. Text only ever enters the page as text.

/** An element with these properties and children. A property that starts with `--` is a CSS variable. */
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) made.style.setProperty(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function clock(seconds) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** Seconds from `102.5` or `1:42.5`. */
function readClock(text) {
  return text.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) || 0;
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The index of the last item at or before a tick, or -1. */
function lastUpTo(items, tick, tickOf = (item) => item[0]) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tickOf(items[middle]) <= tick) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
