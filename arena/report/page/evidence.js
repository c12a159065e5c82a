// What a seat saw at a shot or a hold, and what the gate, the eye and the referee made of it.

const BOX_COLOURS = { seen: "#3dff7a", not_seen: "#ff5a5a", cannot_judge: "#ffc828" };
const PICTURE_WIDTH = 960;

function showEvidence(panel, match, moment) {
  const trigger = moment?.trigger;
  if (!trigger) {
    const hint = `Choose a shot or a hold, on the timeline or in the list, to see what that ${match.noun} saw.`;
    const keys = "Space plays, ← and → step, and , and . go from moment to moment.";
    panel.replaceChildren(element("p", { className: "note" }, match.triggers.length ? `${hint} ${keys}` : keys));
    return;
  }
  const { team, pilot } = match.seats[trigger.seat];
  const row = (name, words, className = "") => [element("dt", {}, name), element("dd", { className }, words)];
  const score = trigger.score === null ? "" : ` Score ${trigger.score.toFixed(4)}`;
  const needed = trigger.rules?.reasons ? `, where seen takes ${trigger.rules.threshold.toFixed(4)}` : "";
  panel.replaceChildren(
    element("h2", {}, element("time", {}, match.clockAt(trigger.tick)), " ", moment.text),
    element("p", { className: "note" }, element("span", { className: "team", "--team": match.teamColour(team) }, team), ` ${pilot}`),
    trigger.at ? picturesOf(match, trigger) : element("p", { className: "missing" }, "This file had no room for this picture and its rules. The command “arena view” shows them."),
    element(
      "dl",
      {},
      ...(trigger.claim ? row("Claim", trigger.claim) : []),
      ...row("Eye", `${trigger.eye}${score && `${score}${needed}.`}`),
      ...row("Gate", trigger.gate),
      ...row("Referee", trigger.referee, trigger.mistake ? "short" : ""),
    ),
    ...(trigger.rules ? rulesOf(trigger.rules) : []),
  );
}

function picturesOf(match, trigger) {
  const [start, middle, end] = trigger.at;
  const [left, top, right, bottom] = trigger.rect;
  const size = { width: PICTURE_WIDTH, height: Math.round((PICTURE_WIDTH * (bottom - top)) / (right - left)) };
  const picture = element("canvas", { ...size, className: "picture", role: "img", ariaLabel: "What it saw" });
  const depth = element("canvas", { ...size, className: "depth", role: "img", ariaLabel: "The depth of the same pixels" });
  const colour = BOX_COLOURS[trigger.answer];
  const key = (words, shade) => element("span", { className: "key", "--key": shade }, words);
  const reading = element("span");
  const paint = (canvas, image, box, shade, dashes) => {
    const [pen, scale] = [canvas.getContext("2d"), PICTURE_WIDTH / (right - left)];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    if (box) {
      Object.assign(pen, { strokeStyle: shade, lineWidth: 3 }).setLineDash(dashes);
      pen.strokeRect((box[0] - left) * scale, (box[1] - top) * scale, (box[2] - box[0]) * scale, (box[3] - box[1]) * scale);
    }
    canvas.dataset.drawn = "";
  };
  createImageBitmap(match.pictures.slice(start, middle)).then((image) => paint(picture, image, trigger.eyeBox, colour, []));
  createImageBitmap(match.pictures.slice(middle, end), { colorSpaceConversion: "none" }).then((image) => {
    const { shaded, levels, nearest } = shadeDepth(image, match.depthLevels);
    const distance = (level) => `${+(2 ** (level / match.depthLevels)).toPrecision(2)} ${match.unit}`;
    paint(depth, shaded, trigger.box, "#ff3df2", [9, 6]);
    reading.textContent = `White is ${distance(nearest)} away. `;
    picture.onpointermove = depth.onpointermove = ({ offsetX, offsetY, target }) => {
      const column = clamp(Math.floor((offsetX / target.clientWidth) * image.width), 0, image.width - 1);
      const line = clamp(Math.floor((offsetY / target.clientHeight) * image.height), 0, image.height - 1);
      reading.textContent = `About ${distance(levels[line * image.width + column])} here. `;
    };
  });
  const boxes = [trigger.eyeBox && key("the eye's box", colour), trigger.box && key("the true box", "#ff3df2")];
  const tall = size.height > size.width * 0.45;
  return element("figure", { className: tall ? "tall" : "" }, picture, depth, element("figcaption", {}, ...boxes, reading));
}

/** Spreads the shades over the depths that are there, up to 256 times the nearest: the sky is far beyond all else. */
function shadeDepth(image, levelsInOctave) {
  const shaded = element("canvas", { width: image.width, height: image.height });
  const pen = shaded.getContext("2d", { willReadFrequently: true });
  pen.drawImage(image, 0, 0);
  const pixels = pen.getImageData(0, 0, image.width, image.height);
  const levels = pixels.data.filter((_, at) => at % 4 === 0);
  const nearest = levels.reduce((one, other) => Math.min(one, other));
  const spread = clamp(levels.reduce((one, other) => Math.max(one, other)) - nearest, levelsInOctave, 8 * levelsInOctave);
  levels.forEach((level, at) => {
    const near = Math.max(1 - (level - nearest) / spread, 0) ** 1.5;
    pixels.data.set([12 + 232 * near, 18 + 228 * near, 40 + 210 * near], 4 * at);
  });
  pen.putImageData(pixels, 0, 0);
  return { shaded, levels, nearest };
}

function rulesOf(rules) {
  if (typeof rules === "string") return [element("p", { className: "missing" }, rules)];
  const { reasons, others } = rules;
  const all = [...reasons, { words: "all the other rules that hold", weight: others }];
  const most = Math.max(...reasons.map(({ weight }) => Math.abs(weight)));
  const item = ({ words, weight }) =>
    element(
      "li",
      { className: weight > 0 ? "for" : "against", "--weight": `${Math.min((100 * Math.abs(weight)) / most, 100)}%` },
      element("b", {}, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`),
      element("span", {}, words),
    );
  return [
    element("h3", {}, "The rules that decided it ", element("small", {}, "in log odds for seen")),
    element("ul", { className: "rules" }, ...all.map(item)),
  ];
}
