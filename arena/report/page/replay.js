// The page of one match. The address always points at the moment on show, once play has stopped.

const SCORES_SHOWN = 4;

class Replay {
  constructor(key, match, parts) {
    Object.assign(this, { key, match, parts, tick: 0, seat: null, moment: null, playing: false });
    parts.body.classList.toggle("no-map", !match.boards.size);
    this.board = new BoardView(parts.board, match, () => this.draw(), (piece) => this.pick(piece));
    this.timeline = new Timeline(parts, match, {
      onMoment: (moment) => this.choose(moment, true),
      onSeek: (tick) => this.seek(tick),
      onSeat: (seat) => this.follow(seat === this.seat ? null : seat),
    });
    this.curve = match.curve && new Curve(parts, match, (tick) => this.seek(tick));
    this.reasons = match.reasonings.length ? new Reasons(parts, match, (tick) => this.pauseAt(tick)) : null;
    parts.seat.append(
      new Option("everyone", ""),
      ...match.seats.map(({ team, pilot }, seat) => new Option(`${match.nameOf(seat)}: ${team}, ${pilot}`, seat)),
    );
    parts.seat.hidden = match.seats.length < 2;
    parts.scrub.max = match.end;
    parts.scrub.oninput = () => this.seek(parts.scrub.valueAsNumber);
    parts.play.onclick = () => this.play(!this.playing);
    parts.seat.onchange = () => this.follow(parts.seat.value === "" ? null : Number(parts.seat.value));
    parts.kinds.onchange = () => this.follow(this.seat);
    parts.closer.onclick = () => this.board.zoomBy(2);
    parts.farther.onclick = () => this.board.zoomBy(0.5);
    parts.link.onclick = () => this.copyLink();
    this.resizes = new ResizeObserver(() => this.draw());
    this.resizes.observe(parts.map);
  }

  close() {
    this.playing = false;
    this.resizes.disconnect();
    clearTimeout(this.addressTimer);
  }

  /** Goes where an address points. */
  goTo(address) {
    const { match } = this;
    const seat = address.get("seat");
    const moment = match.moments.find(({ trigger }) => trigger && String(trigger.number) === address.get("trigger"));
    this.play(false);
    this.follow(/^\d+$/.test(seat) && seat < match.seats.length ? Number(seat) : null);
    this.choose(moment ?? null);
    if (address.has("t") || !moment) this.seek(readClock(address.get("t") ?? "0") * match.rate);
  }

  address() {
    const parts = { match: this.key, t: +(Math.round(this.tick) / this.match.rate).toFixed(2), seat: this.seat, trigger: this.moment?.trigger?.number };
    return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== null && value !== undefined))}`;
  }

  /** Browsers limit how often an address may change. */
  keepAddress() {
    clearTimeout(this.addressTimer);
    const before = location.hash;
    this.addressTimer = setTimeout(() => location.hash === before && history.replaceState(null, "", this.address()), 150);
  }

  async copyLink() {
    history.replaceState(null, "", this.address());
    const { link } = this.parts;
    try {
      await navigator.clipboard.writeText(location.href);
      link.textContent = "Copied";
    } catch {
      link.textContent = "It is in the address bar";
    }
    setTimeout(() => (link.textContent = "Copy link"), 2000);
  }

  seek(tick) {
    this.tick = clamp(Math.round(tick), 0, this.match.end);
    this.draw();
    this.keepAddress();
  }

  pauseAt(tick) {
    this.play(false);
    this.seek(tick);
  }

  follow(seat) {
    this.seat = seat;
    this.parts.seat.value = seat ?? "";
    this.board.dragged = false;
    this.timeline.list(seat);
    this.seek(this.tick);
  }

  choose(moment, reveal = false) {
    this.moment = moment;
    showEvidence(this.parts.evidence, this.match, moment);
    if (!moment) return;
    this.play(false);
    if (this.seat !== null && moment.seat !== this.seat) this.follow(moment.seat);
    this.seek(moment.tick);
    if (reveal && moment.trigger) this.parts.evidence.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  /** A click on the map follows a player, or opens the trigger of a shot in flight. */
  pick(piece) {
    const fired = ({ kind, seat, tick }) => kind === "shot" && seat === piece.seat && tick <= this.tick;
    const shot = piece?.role === "shot" && this.match.moments.findLast(fired);
    if (shot) this.choose(shot, true);
    else this.follow(piece && piece.seat !== this.seat ? piece.seat : null);
  }

  play(playing) {
    this.playing = playing;
    this.parts.play.textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.nextFrame);
    if (!playing) return this.seek(this.tick);
    if (this.tick >= this.match.end) this.tick = 0;
    let before = null;
    const advance = (now) => {
      if (!this.playing) return;
      const seconds = (Math.min(now - (before ?? now), 250) / 1000) * this.parts.speed.value;
      [before, this.tick] = [now, Math.min(this.tick + seconds * this.match.rate, this.match.end)];
      this.draw();
      if (this.tick < this.match.end) this.nextFrame = requestAnimationFrame(advance);
      else this.play(false);
    };
    this.nextFrame = requestAnimationFrame(advance);
  }

  press(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
    if (key === " " && !target.matches("button:not(.mark), a")) this.play(!this.playing);
    else if (key === "ArrowLeft" || key === "ArrowRight") this.step(key === "ArrowLeft" ? -1 : 1, event.shiftKey);
    else if (key === "," || key === ".") this.skip(key === "," ? -1 : 1);
    else return;
    event.preventDefault();
  }

  step(way, far) {
    const { ticks, rate } = this.match;
    this.play(false);
    const frame = way > 0 ? ticks.find((tick) => tick > this.tick) : ticks.findLast((tick) => tick < this.tick);
    this.seek(far ? this.tick + way * 5 * rate : (frame ?? this.tick));
  }

  skip(way) {
    const { listed } = this.timeline;
    const at = this.moment?.tick === this.tick ? listed.indexOf(this.moment) : -1;
    const nearest = way > 0 ? listed.find(({ tick }) => tick > this.tick) : listed.findLast(({ tick }) => tick < this.tick);
    const next = at < 0 ? nearest : listed[at + way];
    if (next) this.choose(next);
  }

  draw() {
    const { match, parts, tick } = this;
    const trigger = this.moment?.trigger;
    const seat = this.seat ?? (trigger?.tick === tick ? trigger.seat : null);
    this.board.draw(tick, seat, trigger);
    this.timeline.show(tick, this.moment);
    parts.scrub.value = tick;
    parts.time.value = parts.scrub.ariaValueText = `${match.clockAt(tick)} / ${match.clockAt(match.end)}`;
    parts.status.textContent = match.latest(match.statuses, tick) ?? "";
    parts.status.hidden = !match.statuses.some(([, status]) => status);
    const speaker = seat ?? (match.seats.length === 1 ? 0 : null);
    this.curve?.show(tick);
    this.reasons?.show(tick, speaker);
    const said = speaker === null ? "" : match.saidAt(speaker, tick);
    parts.said.hidden = !said;
    if (said !== this.said) parts.said.replaceChildren(element("h3", {}, "The pilot says"), element("pre", {}, said));
    this.said = said;
    const scores = match.latest(match.scores, tick);
    if (scores !== this.scores) parts.scores.replaceChildren(...(scores ?? []).map((totals, at) => this.score(match.teams[at], totals)));
    this.scores = scores;
  }

  score(team, totals) {
    const { match } = this;
    const pilots = new Set(match.seats.filter((seat) => seat.team === team).map((seat) => seat.pilot));
    const figures = totals.slice(0, SCORES_SHOWN).flatMap((total, at) => [element("b", {}, String(+total.toFixed(2))), ` ${match.scoreNames[at].replaceAll("_", " ")} `]);
    const name = element("span", { className: "team", "--team": match.teamColour(team) }, team);
    return element("div", {}, element("span", {}, name, " ", element("small", {}, [...pilots].join(" + "))), element("span", {}, ...figures));
  }
}

/** Lays out the page of a black box. Resolves to its replay, or to null if the page can only say what is wrong. */
async function openReplay(main, key, { keys, colours }) {
  main.replaceChildren(document.getElementById("replay-template").content.cloneNode(true));
  const parts = Object.fromEntries([...main.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
  const [number, attempt] = key.split("-");
  const complain = (words) => Object.assign(parts.problem, { textContent: words, hidden: false });
  parts.title.textContent = `Match ${number}${attempt ? `, voided attempt ${attempt}` : ""}`;
  const at = keys.indexOf(key);
  if (at < 0) {
    complain(LIVE ? "This match has no black box yet." : "This file has no replay of this match.");
    return null;
  }
  if (keys[at - 1]) parts.previous.href = `#match=${keys[at - 1]}`;
  if (keys[at + 1]) parts.next.href = `#match=${keys[at + 1]}`;
  let pack;
  try {
    pack = await readPack(key);
  } catch (error) {
    complain(`The replay cannot be loaded: ${error.message}`);
    return null;
  }
  const rest = pack.seats ? "This is all that can be read." : "Nothing of it can be shown.";
  if (pack.problem) complain(`The black box is not whole: ${pack.problem}. ${rest}`);
  parts.body.hidden = !pack.seats;
  return pack.seats && parts.body.isConnected ? new Replay(key, new Match(pack, colours), parts) : null;
}
