"""Runs the engine until the pilot has something to decide, answering on the way every screen that is not for it."""

import itertools
import re
import struct
from collections.abc import Sequence
from typing import Any, Literal

from arena.errors import EngineFault
from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Call, Engine, Why
from pilot.rpg import Dialogue

State = Literal["menu", "map", "dialogue", "dead", "over"]

RETURN, ESCAPE, SPACE = 13, 27, 32
KEY_DOWN, BUTTON_DOWN, WHEEL_DOWN = 2, 5, 5
KEY_EVENT = struct.Struct("<BBBxB3xiiH6x")
BUTTON_EVENT = struct.Struct("<BBBB20x")
HELD_FOR = 8
"""Looks at the keyboard: enough for any screen's loop to notice a key."""
MOST_STOPS = 20_000
FONT_SWITCH = re.compile(r"\[[rbnsv]\]|[\x01-\x05]")

KEYS = {
    "alert_window": ESCAPE,
    "title_screen_run": ESCAPE,
    "play_title_file": ESCAPE,
    "do_death_menu": RETURN,
}
"""Screens that one key answers. The first entry of the death menu loads the save that is named after the hero."""
PROMPT, TYPED = "get_editable_string_in_popup_window", b"\rexit\r"
"""A prompt for text gets its default. A terminal that asks again would go on asking, until it is told to exit."""
SHOP = "GreatShopInterface"
HOLD_ESCAPE = (SHOP, "init_trade_with_character", "item_upgrade_ui", "addon_crafting_ui")
SCREENS = (*KEYS, PROMPT, *HOLD_ESCAPE, "do_takeover", "chat_run", "chat_with_droid")
DYING = ("ThouArtDefeated", "do_death_menu")


def plain(text: str) -> str:
    return FONT_SWITCH.sub("", text).strip()


class Screens:
    """`state` says where the engine stands. On the `map` it is at the top of its main loop."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._page = engine, engine.page
        self.state: State = "menu"
        self._entered, self._talked, self._chat, self._said = False, False, 0, ""
        self._messages: list[str] = []
        self.shopping = self._leaving_shop = False

    def enter_game(self) -> None:
        self._page.entering = self._entered = True
        self.run([("Game",)])

    def play(self, frames: int) -> None:
        self._page.frames = frames
        self.run()

    def call(self, *call: Any) -> int:
        """Make a call that may open screens. Its result counts only if the `state` stays as it was."""
        self.run([call])
        return self._engine.result(0)

    def run(self, calls: Sequence[Call] = ()) -> None:
        """Make calls that may open screens, or with none carry on."""
        leaving_death, self._typing = self.state == "dead", itertools.cycle(TYPED)
        why = self._engine.go(calls)
        for _ in range(MOST_STOPS):
            if state := self._arrival(why, leaving_death):
                self.state, self._page.frames = state, 0
                if state != "dialogue" and self._said:
                    self._messages.append(plain(self._said))
                    self._said = ""
                return
            why = self._engine.go()
        raise EngineFault(f"FreedroidRPG is stuck in {next(self._engine.callers(SCREENS), 'an unknown screen')}")

    def press(self, key: int) -> None:
        self._page.event[:] = KEY_EVENT.pack(KEY_DOWN, 0, 1, 0, key, 0, key if key < 128 else 0)

    def partner(self) -> Any:
        return self._engine.get(at.CHAT_PARTNER, self._engine.get(at.CHAT, self._chat).partner)

    def leave_shop(self) -> None:
        self.shopping, self._leaving_shop = False, True
        self.run()
        self._leaving_shop = False

    def dialogue(self) -> Dialogue:
        engine, partner = self._engine, self.partner()
        replies = engine.get(at.REPLIES, engine.pointer("chat_selector"))
        texts = [plain(engine.text(each.text)) for each in engine.row(at.REPLY, replies.start, replies.count)]
        model = engine.get(at.BOT_TYPE, engine.pointer("Droidmap") + partner.type * at.BOT_TYPE.size)
        is_terminal = engine.text(model.name) in at.TERMINAL_MODELS
        return Dialogue(engine.text(partner.script if is_terminal else partner.name), plain(self._said), texts)

    def reply(self, number: int) -> None:
        engine, widget = self._engine, self._engine.pointer("chat_selector")
        engine.set(at.REPLIES, widget, selected=number - 1)
        engine.ask([(engine.get(at.REPLIES, widget).choose, widget)])
        self._said = ""
        self.press(ord("x"))  # any event wakes the dialogue's loop
        self.run()

    def take_talked(self) -> bool:
        """Whether a dialogue has moved on since this was last asked."""
        talked, self._talked = self._talked, self.state == "dialogue"
        return talked

    def take_messages(self) -> list[str]:
        printed = self._take_text("message_log").split("\n* ")[1:]
        messages, self._messages = [*self._messages, *map(plain, printed)], []
        return messages

    def _arrival(self, why: Why, leaving_death: bool) -> State | None:
        """None if the engine must go on, with any answer that it needs made ready."""
        if why == Why.FRAME:
            return "map"
        if why == Why.RETURNED:
            return "map" if self._page.depth else "over" if self._entered else "menu"
        if not leaving_death and any(self._engine.callers(DYING)):
            return "dead"
        screen = next(self._engine.callers(SCREENS), None)
        if screen in ("chat_run", "chat_with_droid"):
            return self._chat_step() if why == Why.WAIT else None
        if screen == SHOP and not self._leaving_shop:
            self.shopping, self._chat = True, self._engine.ask_pointer("chat_get_current_context")
            return "dialogue"
        if screen in HOLD_ESCAPE:
            self._hold(ESCAPE)
        elif screen == "do_takeover":
            self._page.event[:] = BUTTON_EVENT.pack(BUTTON_DOWN, 0, WHEEL_DOWN, 1)
            self._hold(SPACE)
        elif screen == PROMPT:
            self.press(next(self._typing))
        elif screen:
            self.press(KEYS[screen])
        return None

    def _chat_step(self) -> State | None:
        self._talked = True
        self._said += self._take_text("chat_log")
        self._chat = self._engine.ask_pointer("chat_get_current_context")
        if not self._engine.get(at.CHAT, self._chat).wants_click:
            return "dialogue"
        self.press(SPACE)
        return None

    def _hold(self, key: int) -> None:
        """Some screens close only once the key is up again, so it rests for a turn between two presses."""
        if not self._page.pumps:
            self._page.key, self._page.pumps = (0, 1) if self._page.key else (key, HELD_FOR)

    def _take_text(self, widget: str) -> str:
        """Emptying a log also spares the engine from laying out all its lines in every frame."""
        engine = self._engine
        address = engine.get(at.TEXT_WIDGET, engine.pointer(widget)).text
        text = engine.get(at.TEXT, address)
        if not text.length:
            return ""
        content = engine.read(text.start, text.length).decode(errors="replace")
        engine.write(text.start, b"\0")
        engine.set(at.TEXT, address, length=0)
        return content
