// A match's moments, twice over: as marks in a lane for each seat, and as a list.

function markOf(moment) {
  return `mark ${moment.kind}${moment.trigger?.mistake ? " mistake" : ""}`;
}

class Timeline {
  constructor(parts, match, { onMoment, onSeek, onSeat }) {
    Object.assign(this, { parts, match, onMoment, marks: new Map(), rows: new Map(), listed: [] });
    const share = (tick) => `${(100 * tick) / (match.end || 1)}%`;
    const seats = [...match.seats.keys(), ...(match.moments.some((moment) => moment.seat === null) ? [null] : [])];
    this.lanes = new Map();
    for (const seat of seats) {
      const track = element("div", { className: "track" });
      track.onclick = (event) => event.target === track && onSeek((event.offsetX / track.clientWidth) * match.end);
      for (const [from, to] of match.gaps) {
        track.append(element("i", { className: "gap", "--at": share(from), "--length": share(to - from) }));
      }
      const name = element("button", { className: "team", onclick: () => onSeat(seat) }, seat === null ? "game" : match.nameOf(seat));
      if (seat !== null) name.title = `${match.seats[seat].team}: ${match.seats[seat].pilot}`;
      this.lanes.set(seat, element("div", { className: "lane", "--team": match.colourOf(seat) }, name, track));
    }
    for (const moment of match.moments) {
      const title = `${match.clockAt(moment.tick)} ${moment.text}`;
      // The list is the way in from the keyboard.
      const mark = element("button", { className: markOf(moment), title, tabIndex: -1, "--at": share(moment.tick) });
      mark.onclick = () => onMoment(moment);
      this.lanes.get(moment.seat)?.lastChild.append(mark);
      this.marks.set(moment, mark);
    }
    parts.lanes.replaceChildren(...this.lanes.values(), element("i", { className: "playhead" }));
  }

  /** Lists the moments of one seat, or of all for null, that are of the kinds chosen. */
  list(seat) {
    const { match, parts } = this;
    const kinds = parts.kinds.value;
    const wanted = ({ kind, trigger }) =>
      kinds === "all" || kinds === kind || (kinds === "event" && !trigger) || (kinds === "mistake" && trigger?.mistake);
    this.listed = match.moments.filter((moment) => wanted(moment) && (seat === null || moment.seat === seat));
    this.rows = new Map(this.listed.map((moment) => [moment, this.row(moment)]));
    const left = match.triggerCount - match.triggers.length;
    const remark = left ? `${left} more shots and holds are in the export.` : this.listed.length ? "" : "None.";
    parts.moments.replaceChildren(...this.rows.values(), ...(remark ? [element("li", { className: "note" }, remark)] : []));
    for (const [each, lane] of this.lanes) lane.classList.toggle("faded", seat !== null && each !== seat);
    this.current = null;
  }

  row(moment) {
    const button = element(
      "button",
      { onclick: () => this.onMoment(moment), "--team": this.match.colourOf(moment.seat) },
      element("time", {}, this.match.clockAt(moment.tick)),
      element("i", { className: markOf(moment) }),
      element("span", {}, moment.text, " ", element("small", {}, moment.trigger?.finding)),
    );
    return element("li", {}, button);
  }

  show(tick, chosen) {
    this.parts.lanes.style.setProperty("--now", tick / (this.match.end || 1));
    this.marks.get(this.chosen)?.classList.remove("chosen");
    this.marks.get((this.chosen = chosen))?.classList.add("chosen");
    const latest = this.listed[lastUpTo(this.listed, tick, (moment) => moment.tick)];
    const row = (chosen?.tick === tick && this.rows.get(chosen)) || this.rows.get(latest);
    if (row === this.current) return;
    this.current?.classList.remove("now");
    this.current = row;
    row?.classList.add("now");
    // Only the list scrolls, and never the page.
    const list = this.parts.moments;
    const top = (row?.offsetTop ?? 0) - list.scrollTop;
    if (top < 0 || top > list.clientHeight - 40) list.scrollTop += top - list.clientHeight / 2;
  }
}
