"""A pilot that asks a language model, at any OpenAI-compatible endpoint."""

import os
import time
from typing import Any
from urllib.parse import urlsplit

import msgspec
import openai

from pilot.tank import briefing
from pilot.tank.options import BadOption, number, whole_number
from pilot.tank.types import Action, Observation

LONGEST_NOTE = 2000
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 4.0
"""Real seconds before a retry. The client's own retries would wait for as long as a server asks."""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Llm:
    """url: the endpoint's base, such as http://127.0.0.1:8080/v1.
    key_env: the name of the environment variable that holds the key. Without it, no key is sent.
    timeout, retries: real seconds of silence after which a call is given up, and how often it is then made again.
    temperature: `off` leaves it to the server, as some reasoning models demand.
    structured: ask the server to keep to the answer's JSON schema.
    """

    interval = 1.0

    def __init__(
        self,
        seed: int = 0,
        url: str = "",
        model: str = "",
        key_env: str = "",
        timeout: float = 15.0,
        retries: int = 2,
        max_tokens: int = 200,
        temperature: float = 0.0,
        structured: bool = False,
    ) -> None:
        _check_url(str(url))
        if model == "":
            raise BadOption("model is required: the name under which the endpoint serves it")
        if not isinstance(structured, bool):
            raise BadOption(f"structured must be on or off, not {structured!r}")
        self._key = _key_in(str(key_env))
        self._retries = whole_number("retries", retries, 0, 10)
        self._request: dict[str, Any] = {
            "model": str(model),
            "seed": seed % 2**31,
            "max_completion_tokens": whole_number("max_tokens", max_tokens, 1, 100_000),
        }
        if temperature is not False:
            self._request["temperature"] = number("temperature", temperature, 0, 2)
        if structured:
            schema = {"name": "orders", "strict": True, "schema": briefing.ANSWER_SCHEMA}
            self._request["response_format"] = {"type": "json_schema", "json_schema": schema}
        # With no key at all, the client would take OPENAI_API_KEY and send it to whatever the endpoint is.
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "none", timeout=number("timeout", timeout, 0.01, 3600), max_retries=0
        )
        self.patience = (self._retries + 1) * (timeout + LONGEST_PAUSE)
        self.note: dict[str, str] | None = None
        self.counts = {"replies": 0, "malformed_replies": 0, "failed_calls": 0, "retries": 0}

    def act(self, observation: Observation) -> Action | None:
        self.note = None
        if not observation.me.alive:
            return None
        try:
            reply = self._ask(observation)
        except (openai.APIError, msgspec.DecodeError, UnicodeDecodeError) as error:
            self.counts["failed_calls"] += 1
            self.note = {"error": self._for_the_record(f"{type(error).__name__}: {error}")}
            return None
        self.counts["replies"] += 1
        self.note = {"reply": self._for_the_record(reply)}
        action = briefing.action_from(reply, observation.interval)
        self.counts["malformed_replies"] += action is None
        return action

    def _ask(self, seen: Observation) -> str:
        for attempt in range(self._retries):
            try:
                return self._call(seen)
            except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError):
                self.counts["retries"] += 1
                time.sleep(min(FIRST_PAUSE * 2**attempt, LONGEST_PAUSE))
        return self._call(seen)

    def _call(self, seen: Observation) -> str:
        response = self._client.chat.completions.with_raw_response.create(
            messages=[
                {"role": "system", "content": briefing.instructions(seen.interval)},
                {"role": "user", "content": briefing.situation(seen)},
            ],
            **self._request,
        )
        # The client passes on a body of any shape unchecked.
        choices = msgspec.json.decode(response.http_response.content, type=_Completion).choices
        return "".join(choice.message.content or "" for choice in choices[:1])

    def _for_the_record(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        # The answer comes last in a long reply, and the cause comes first in a long error.
        return text if len(text) <= LONGEST_NOTE else f"{text[: LONGEST_NOTE // 2]}…{text[-LONGEST_NOTE // 2 :]}"


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise BadOption("url is required, and must be an endpoint's base address, such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise BadOption("url is recorded, so it may hold no password or query; name the key's variable with key_env")


def _key_in(variable: str) -> str:
    """No message repeats the variable's name, in case the key itself was given by mistake."""
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:
        raise BadOption("key_env must be the name of an environment variable that is set, and not the key itself")
    if not (key.isascii() and key.isprintable()) or set(key) & set("\\'\""):
        raise BadOption("the variable that key_env names holds quotes or other characters that no key has")
    return key
