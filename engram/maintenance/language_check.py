"""Asks the language model as learning does: with the real schema, and as much text as fits."""

import time

from engram.domain import limits
from engram.domain.errors import EngramError, SetupError
from engram.domain.learning import steps
from engram.domain.learning.material import Passage, Transcript, room_in
from engram.providers.language import LanguageModel

_NAME = "Wrenfield"
_FIRST = f"Our contract with {_NAME} ends in October, and it renews only if we ask in writing."
_SMALL_TALK = (
    "Thanks for that. Give me a moment, please, while I look for the next thing I wanted to ask.",
    "Of course, take your time. I am here whenever you are ready, so just say when to go on.",
)
_MOST_CHARS_IN_A_TOKEN = 6


async def run(model: LanguageModel) -> str:
    text, began = _full_sized_text(model), time.monotonic()
    try:
        answer, tokens = await model.ask_and_count(steps.STATEMENTS, text)
    except EngramError as error:
        raise SetupError(f"{error} Check the ENGRAM_LLM_ settings.") from error
    answered = (
        f"{model.model} answers a request for a context of {model.context_tokens} tokens, "
        f"in {time.monotonic() - began:.0f} s."
    )
    if any(_NAME in fact for fact in answer.facts):
        return answered
    chars = sum(len(content) for _, content in steps.STATEMENTS.messages(text))
    if tokens and tokens * _MOST_CHARS_IN_A_TOKEN < chars:
        raise SetupError(
            f"The server read only {tokens} tokens of {chars} characters, so it cuts requests. "
            "Give it a larger context, or lower ENGRAM_LLM_CONTEXT_TOKENS."
        )
    return f"{answered} But it missed the fact in the first turn, so it may learn little."


def _full_sized_text(model: LanguageModel) -> str:
    count = limits.CONTENT_CHARS // len(_SMALL_TALK[0])
    texts = [_FIRST, *(_SMALL_TALK[1 - number % 2] for number in range(count))]
    turns = [
        Passage(str(number), "user" if number % 2 else "assistant", text)
        for number, text in enumerate(texts, 1)
    ]
    piece, _ = Transcript(turns).split(room_in(steps.STATEMENTS, model.context_tokens))
    return piece.text
