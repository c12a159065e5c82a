// A match as its pack tells it: what is where at any time, and its moments. Times are in ticks.

const LONGEST_GLIDE = 25; // in radii of a piece: a longer step between two frames is a jump

function runningTotals(steps, scale = 1) {
  let total = 0;
  return Float64Array.from(steps, (step) => (total += step) * scale);
}

class Match {
  constructor(pack, colours) {
    Object.assign(this, pack);
    this.colours = colours;
    this.ticks = runningTotals(pack.ticks);
    this.boards = new Map(pack.boards);
    this.tracks = pack.tracks.map(([piece, start, xs, ys, headings]) => ({
      piece,
      start,
      xs: runningTotals(xs, pack.step),
      ys: runningTotals(ys, pack.step),
      headings: runningTotals(headings, Math.PI / 180),
    }));
    this.moments = [
      ...pack.triggers.map((trigger) => this.triggerMoment(trigger)),
      ...pack.captions.map(([tick, { text, seat, mark }]) => ({ tick, seat, kind: mark, text })),
      ...pack.forfeits.map(([tick, seat, why]) => ({ tick, seat, kind: "forfeit", text: `${this.nameOf(seat)} ${why}` })),
    ].sort((one, other) => one.tick - other.tick);
  }

  triggerMoment(trigger) {
    const { tick, seat, outcome, target } = trigger;
    const aim = target === null ? "" : ` at ${this.targetName(target, tick)}`;
    const text = `${this.nameOf(seat)} ${outcome === "shot" ? "fired" : "held its fire"}${aim}`;
    return { tick, seat, kind: outcome, text, trigger };
  }

  nameOf(seat) {
    return this.seats.length > 1 ? `${this.noun} ${seat}` : this.noun;
  }

  targetName(id, tick) {
    const found = this.piecesAt(tick).find((piece) => piece.id === id && piece.role !== "shot");
    return found?.name || (found?.role === "player" ? this.nameOf(found.seat) : `object ${id}`);
  }

  teamColour(team) {
    return this.colours.get(team) ?? themeColour("muted");
  }

  colourOf(seat) {
    return this.teamColour(this.seats[seat]?.team);
  }

  clockAt(tick) {
    return clock(tick / this.rate);
  }

  latest(changes, tick) {
    return changes[lastUpTo(changes, tick)]?.[1];
  }

  boardAt(tick) {
    return this.boards.get(this.latest(this.onBoard, tick));
  }

  isLostAt(tick) {
    return this.gaps.some(([from, to]) => from < tick && (tick < to || to > this.ticks.at(-1)));
  }

  /** Each piece between its two nearest frames. */
  piecesAt(tick) {
    const frame = lastUpTo(this.ticks, tick, (each) => each);
    const share = (tick - this.ticks[frame]) / (this.ticks[frame + 1] - this.ticks[frame]) || 0;
    const pieces = [];
    for (const track of this.tracks) {
      const { piece, start, xs, ys, headings } = track;
      const at = frame - start;
      if (at < 0) break;
      if (at >= xs.length) continue;
      const step = Math.hypot(xs[at + 1] - xs[at], ys[at + 1] - ys[at]);
      const next = step < LONGEST_GLIDE * this.radius ? at + 1 : at;
      const turn = headings[next] - headings[at];
      const heading = headings[at] + Math.atan2(Math.sin(turn), Math.cos(turn)) * share;
      const x = xs[at] + (xs[next] - xs[at]) * share;
      const y = ys[at] + (ys[next] - ys[at]) * share;
      pieces.push({ ...piece, x, y, heading: piece.heading === null ? null : heading, track, at });
    }
    return pieces;
  }

  sightLinesAt(tick) {
    return this.sights.filter(([, , start, end]) => start <= tick && tick < end);
  }

  /** What a seat's pilot last noted or printed. A note of seat -1 marks where the record of them stops. */
  saidAt(seat, tick) {
    for (let at = lastUpTo(this.notes, tick); at >= 0; at--) {
      if (this.notes[at][1] === seat || this.notes[at][1] === -1) return this.notes[at][2];
    }
    return "";
  }
}
