"""The columns that every game's tables have."""

from arena.games.display import Column

MATCH = Column("match", int, "The match's number, from 1.")
TIME = (Column("tick", int, "Game time, in the game's ticks."), Column("seconds", float, "The same in seconds."))
SEAT = (
    Column("seat", int, "The seat's number, from 0."),
    Column("team", str, "Its team."),
    Column("pilot", str, "Its pilot, as typed."),
    Column("native", bool, "Whether that is the game's own AI."),
)
COUNTS = (
    Column("shots", int, "Shots fired."),
    Column("blind_shots", int, "Those at a target that depth hides."),
    Column("holds", int, "Runs of triggers that the gate cancelled."),
    Column("holds_on_visible", int, "Those at a visible target."),
    Column("eye_visible", int, "Claims that the teacher calls visible."),
    Column("eye_visible_confirmed", int, "Those without a flag that the eye saw."),
    Column("eye_visible_abstained", int, "Those with a flag, which recall leaves out."),
    Column("eye_hidden", int, "Hidden claims, less the flagged ones that the eye did not see."),
    Column("eye_hidden_confirmed", int, "Those that the eye saw."),
)
VERDICT = (
    Column("answer", str, "The eye's answer: `seen`, `not_seen` or `cannot_judge`."),
    Column("reason", str, "Why not seen, or why not judged."),
    Column("score", float, "The eye's score, from 0 to 1."),
)
TRUTH = (
    Column("visible", float, "The share of the target's box that depth shows."),
    Column("glow", float, "The share of it under a shot or an explosion."),
    Column("sight", str, "The teacher's label: `visible`, `partial` or `hidden`."),
)

MATCHES = (
    MATCH,
    Column("seed", int, "It fixes the map and the dice."),
    Column("status", str, "`done`, `forfeit` or `failed`. A failed match has no figures."),
    Column("attempts", int, "Voided attempts, and the one that counted."),
    Column("node", str, "The machine that played it."),
    Column("seats", int, "How many."),
    Column("digest", str, "The hash of all game state, actions and verdicts."),
    Column("game_seconds", float, "How long it lasted in the game."),
    Column("wall_seconds", float, "How long it took to play."),
    Column("block", int, "In an A/B run, its block."),
    Column("a_team", str, "The team that arm A played."),
    Column("b_team", str, "The team that arm B played."),
    Column("blackbox_problem", str, "Why its black box cannot be read whole."),
    *COUNTS,
)
SEATS = (MATCH, *SEAT, Column("forfeit", str, "Why its pilot forfeited."), *COUNTS)
TRIGGERS = (
    MATCH,
    *TIME,
    *SEAT,
    Column("gate", bool, "Whether the fire gate was on."),
    Column("target", int, "The intended target. Empty with no living enemy."),
    Column("clear", bool, "The engine's line of sight, where it overruled the eye."),
    Column("verdict_tick", int, "When the eye gave its latest answer on the target."),
    *VERDICT,
    *TRUTH,
    Column("blind", bool, "Whether depth hides the target: `visible` is at most 0.05."),
)
VERDICTS = (
    MATCH,
    *TIME,
    *SEAT,
    Column("target", int, "The object that the engine claims."),
    Column("kind", str, "Its class."),
    Column("distance", float, "From the camera, in the game's units."),
    Column("bearing", float, "Degrees to the right of straight ahead."),
    Column("elevation", float, "Degrees above the level."),
    Column("flags", str, "The engine's reasons not to judge it, with spaces between. Empty for none."),
    *VERDICT,
    Column("seen_bearing", float, "The bearing that the eye read from the pixels."),
    *TRUTH,
)
DECISIONS = (
    MATCH,
    *TIME,
    *SEAT,
    Column("note", str, "The pilot's note: text as it is, and anything else as JSON."),
    Column("printed", str, "What the pilot printed."),
    Column("counts", str, "What the pilot's own counts gained, as JSON."),
)
EVENTS = (
    MATCH,
    *TIME,
    Column("event", str, "The game's name for it, such as `kill`."),
    Column("data", str, "Its details, as JSON."),
    Column("scores", str, "A JSON list of what it scored: seat, score and amount."),
)
