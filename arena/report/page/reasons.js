// The latest decision of one seat: the sets that led to it, and the passage that licensed it.

const NO_ROOM = -2;

class Reasons {
  constructor(parts, match, onSeek) {
    Object.assign(this, { parts, match, changes: [], at: -1 });
    parts.earlier.onclick = () => onSeek(this.changes[this.at - 1][0]);
    parts.later.onclick = () => onSeek(this.changes[this.at + 1][0]);
  }

  show(tick, seat) {
    const { parts, match } = this;
    const changes = match.reasonChanges[seat] ?? [];
    const at = lastUpTo(changes, tick);
    parts.reasons.hidden = !changes.length;
    if (changes === this.changes && at === this.at) return;
    Object.assign(this, { changes, at });
    parts.earlier.disabled = at < 1;
    parts.later.disabled = at >= changes.length - 1;
    const [since, number] = changes[at] ?? [0];
    const reasoning = match.reasonings[number];
    parts.choice.replaceChildren(element("time", {}, match.clockAt(since)), " ", reasoning?.choice ?? "");
    const absent = number === NO_ROOM ? "The replay had no room for these reasons. They are in the export." : "The pilot gave no reasons.";
    parts.reasoning.replaceChildren(...(reasoning ? this.explain(reasoning) : [element("p", { className: "note" }, absent)]));
  }

  explain({ choice, why, sets, source, passage, details }) {
    const list = (className, rows) => element("dl", { className }, ...rows.flatMap(([name, ...content]) => [element("dt", {}, name), element("dd", {}, ...content)]));
    const stages = sets.map(([name, members], at) => {
      const dropped = (sets[at - 1]?.[1] ?? []).filter((member) => !members.includes(member));
      const kept = members.map((member) => element(member === choice ? "b" : "span", {}, member));
      return [name, ...kept, ...dropped.map((member) => element("del", { title: "Dropped here" }, member))];
    });
    return [
      element("p", {}, why),
      ...(sets.length ? [element("h3", {}, "What it chose from"), list("sets", stages)] : []),
      element("h3", {}, "Licence"),
      source ? element("blockquote", {}, passage, element("cite", {}, source)) : element("p", { className: "note" }, "None is cited."),
      list("details", details),
    ];
  }
}
