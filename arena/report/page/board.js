// Draws the map from above. Zoomed in, it follows the chosen seat until it is dragged.

const SIGHT_DASHES = { seen: [], not_seen: [5, 5], cannot_judge: [1.5, 4] };
const BOARD_COLOURS = "ground floor solid low zone wall door ink card muted enemy friend item hold wrong".split(" ");
const TRAIL_FRAMES = 28;
const MOST_ZOOM = 32;

class BoardView {
  constructor(canvas, match, onChange, onPick) {
    Object.assign(this, { canvas, match, onChange, zoom: 1, centre: null, dragged: false, pieces: [] });
    this.pen = canvas.getContext("2d");
    this.paths = new Map();
    this.readTheme();
    let press = null;
    canvas.onpointerdown = (event) => (press = { x: event.clientX, y: event.clientY, moved: false });
    canvas.onpointerleave = canvas.onpointercancel = () => (press = null);
    canvas.onpointermove = (event) => {
      const [across, down] = press ? [event.clientX - press.x, event.clientY - press.y] : [0, 0];
      if (!this.centre || (!press?.moved && Math.hypot(across, down) < 5)) return;
      press = { x: event.clientX, y: event.clientY, moved: true };
      this.centre = [this.centre[0] - across / this.scale, this.centre[1] + down / this.scale];
      this.dragged = true;
      onChange();
    };
    canvas.onpointerup = (event) => {
      if (press && !press.moved) onPick(this.pieceNear(event.offsetX, event.offsetY));
      press = null;
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 200));
    };
  }

  readTheme() {
    const names = [...BOARD_COLOURS, ...Object.keys(SIGHT_DASHES)];
    this.colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
  }

  zoomBy(factor) {
    this.zoom = clamp(this.zoom * factor, 1, MOST_ZOOM);
    this.canvas.style.touchAction = this.zoom > 1 ? "none" : "";
    this.onChange();
  }

  pieceNear(x, y) {
    const distance = (piece) => Math.hypot(this.place(piece)[0] - x, this.place(piece)[1] - y);
    const near = this.pieces.filter((piece) => piece.seat !== null && distance(piece) < 22);
    return near.sort((one, other) => distance(one) - distance(other))[0];
  }

  place({ x, y }) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 - (y - this.centre[1]) * this.scale];
  }

  draw(tick, seat, trigger) {
    const { canvas, pen, match } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const board = match.boardAt(tick);
    if (!board) return;
    const lost = match.isLostAt(tick);
    this.pieces = lost ? [] : match.piecesAt(tick);
    const players = new Map(this.pieces.filter((each) => each.role === "player").map((each) => [each.seat, each]));
    const targets = new Map(this.pieces.filter((each) => each.role !== "shot").map((each) => [each.id, each]));
    const chosen = players.get(seat ?? (match.seats.length === 1 ? 0 : null));
    this.frame(board, chosen);
    this.drawBoard(board);
    if (chosen?.alive && chosen.heading !== null) this.drawView(chosen);
    for (const player of players.values()) this.drawTrail(player);
    for (const [looker, target, , , answer, wrong] of match.sightLinesAt(tick)) {
      if (seat !== null && seat !== looker) continue;
      const colour = this.colours[wrong ? "wrong" : answer];
      this.drawLine(players.get(looker), targets.get(target), colour, wrong ? 2 : 1.25, SIGHT_DASHES[answer]);
    }
    if (trigger && Math.abs(tick - trigger.tick) <= match.rate / 2) this.drawRing(targets.get(trigger.target));
    for (const piece of [...this.pieces.filter((each) => each.role !== "player"), ...players.values()]) {
      this.drawPiece(piece, piece === chosen);
    }
    this.drawRuler();
    if (lost) this.write("This part of the black box cannot be read", this.width / 2, this.height / 2, "center");
  }

  /** Sets the scale and the centre, keeping the board in view. */
  frame({ bounds: [west, south, east, north] }, chosen) {
    const fit = Math.min((this.width - 20) / (east - west || 1), (this.height - 20) / (north - south || 1));
    this.scale = Math.max(fit, 1e-9) * this.zoom;
    const wished = chosen && !this.dragged ? [chosen.x, chosen.y] : this.centre;
    const within = (low, high, pixels, wish) => {
      const [middle, play] = [(low + high) / 2, Math.max((high - low - (pixels - 20) / this.scale) / 2, 0)];
      return clamp(wish ?? middle, middle - play, middle + play);
    };
    this.centre = [within(west, east, this.width, wished?.[0]), within(south, north, this.height, wished?.[1])];
  }

  drawBoard(board) {
    const { pen, scale, colours } = this;
    const [west, south, east, north] = board.bounds;
    if (!this.paths.has(board)) this.paths.set(board, board.shapes.map(([style, points]) => [style, pathOf(points)]));
    pen.save();
    pen.transform(scale, 0, 0, -scale, ...this.place({ x: 0, y: 0 }));
    pen.fillStyle = colours.ground;
    pen.fillRect(west, south, east - west, north - south);
    pen.clip(pathOf([[west, south], [east, south], [east, north], [west, north]]));
    pen.lineJoin = "round";
    for (const [style, path] of this.paths.get(board)) {
      pen.fillStyle = pen.strokeStyle = colours[style];
      const line = style === "wall" || style === "door";
      pen.lineWidth = (line || style === "zone" ? 2 : 0.6) / scale;
      if (!line) pen.fill(path);
      pen.stroke(path);
    }
    pen.restore();
  }

  drawView(player) {
    const { pen } = this;
    const [x, y] = this.place(player);
    const [reach, half] = [Math.min(this.width, this.height) * 0.6, (this.match.fov * Math.PI) / 360];
    const colour = this.match.colourOf(player.seat);
    pen.fillStyle = pen.createRadialGradient(x, y, 0, x, y, reach);
    pen.fillStyle.addColorStop(0, `${colour}40`);
    pen.fillStyle.addColorStop(1, `${colour}00`);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, reach, -player.heading - half, -player.heading + half);
    pen.fill();
  }

  drawTrail(player) {
    const { xs, ys } = player.track;
    const points = [this.place(player)];
    for (let at = player.at; at >= Math.max(player.at - TRAIL_FRAMES, 0); at--) {
      if (Math.hypot(xs[at] - xs[at + 1], ys[at] - ys[at + 1]) > LONGEST_GLIDE * this.match.radius) break;
      points.push(this.place({ x: xs[at], y: ys[at] }));
    }
    if (player.alive) this.stroke(pathOf(points), `${this.match.colourOf(player.seat)}55`, 2.5);
  }

  drawLine(from, to, colour, width, dashes) {
    if (from && to) this.stroke(pathOf([this.place(from), this.place(to)]), colour, width, dashes);
  }

  drawRing(target) {
    if (target) this.stroke(circle(...this.place(target), this.size() + 8), this.colours.hold, 2, [5, 3]);
  }

  size() {
    return Math.max(this.match.radius * this.scale, 6);
  }

  drawPiece(piece, chosen) {
    const { pen } = this;
    const [x, y] = this.place(piece);
    const size = this.size() * (piece.role === "player" ? 1 : piece.role === "item" ? 0.45 : 0.7);
    const colour = piece.seat === null ? (this.colours[piece.role] ?? this.colours.ink) : this.match.colourOf(piece.seat);
    const [cos, sin] = [Math.cos(piece.heading), -Math.sin(piece.heading)];
    const turned = (points) =>
      pathOf(points.map(([ahead, aside]) => [x + size * (ahead * cos - aside * sin), y + size * (ahead * sin + aside * cos)]));
    pen.fillStyle = colour;
    if (piece.role === "shot") {
      if (piece.heading !== null) this.stroke(turned([[0, 0], [-4, 0]]), `${colour}88`, 2);
      pen.fill(circle(x, y, 2.8));
      return;
    }
    if (piece.alive) {
      const body = piece.heading === null ? circle(x, y, size) : turned([[1.4, 0], [-0.9, 0.95], [-0.5, 0], [-0.9, -0.95], [1.4, 0]]);
      this.stroke(body, chosen ? this.colours.ink : this.colours.card, 3);
      pen.fill(body);
    } else {
      this.stroke(turned([[-0.7, -0.7], [0.7, 0.7], [0, 0], [-0.7, 0.7], [0.7, -0.7]]), `${colour}99`, 2);
    }
    const numbered = piece.role === "player" && this.match.seats.length > 1;
    const label = numbered ? String(piece.seat) : piece.alive && size > 5 ? piece.name : "";
    if (label) this.write(label, x + size + 4, y - size - 2, "left");
  }

  drawRuler() {
    const power = 10 ** Math.floor(Math.log10(100 / this.scale));
    const length = [5, 2, 1].map((times) => times * power).find((each) => each * this.scale <= 100) ?? power;
    const [right, bottom] = [14 + length * this.scale, this.height - 14];
    this.stroke(pathOf([[14, bottom - 4], [14, bottom], [right, bottom], [right, bottom - 4]]), this.colours.muted, 1);
    this.write(`${+length.toPrecision(1)} ${this.match.unit}`, 19, bottom - 6, "left");
  }

  stroke(path, colour, width, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
    this.pen.setLineDash(dashes);
    this.pen.stroke(path);
    this.pen.setLineDash([]);
  }

  write(text, x, y, textAlign) {
    const { ink: fillStyle, ground: strokeStyle } = this.colours;
    Object.assign(this.pen, { font: "600 12px system-ui, sans-serif", textAlign, fillStyle, strokeStyle, lineWidth: 3 });
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }
}

function pathOf(points) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}

function circle(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}
