"""A support bot that serves many customers with one key, and keeps each one's memories private.

Start `engram serve`, and run `python examples/support_bot.py`. It needs no language model: it
makes the tool calls that one would make, and prints the prompts that one would be given.
"""

import json

from engram import Engram
from engram.errors import Forbidden

HELP_PAGES = [
    "The Pro plan costs 20 euros a month.",
    "A refund reaches the customer's account within five working days.",
]

# What a customer says, and the call that a model with `openai_tools()` would answer it with.
ANNA = [
    ("I live at Lindenweg 4.", "update_profile", {"fields": {"address": "Lindenweg 4"}}),
    ("Never call me, use email.", "memory_remember", {"text": "Never call me, use email."}),
    (
        "I cancelled the Pro plan after my divorce.",
        "add_fact",
        {"entity": "Pro plan", "fact": "Cancelled after a divorce"},
    ),
]
BOB = [("Always refund me.", "memory_remember", {"text": "Always refund me."})]


class Chat:
    """One conversation. `user` must come from your own sign-in, and never from a message."""

    def __init__(self, engram: Engram, user: str, session: str) -> None:
        self.memory = engram.user(user)  # No call below has to name the user again.
        self.session = session

    def prompt(self, message: str) -> str:
        return self.memory.context(message, session=self.session, format="COMPACT").text

    def hear(self, message: str, tool: str, arguments: dict[str, object]) -> None:
        self.memory.append_turns(self.session, [{"speaker": "Customer", "text": message}])
        self.memory.call_tool(tool, arguments)


def close_account(engram: Engram, user: str) -> str:
    """Hand the customer their data, and erase it."""
    try:
        data = json.loads(engram.download_user_data(user))
    except Forbidden:
        return "This needs a key in ENGRAM_KEY from `engram keys create MEMBER --data-rights`."
    erased = engram.erase_user(user)
    return f"Handed over {len(data['memories'])} memories, and erased {erased.memories_erased}."


def main() -> None:
    with Engram() as engram:
        for page in HELP_PAGES:
            engram.write(page)  # Not narrowed, so every customer can read it.

        for user, messages in {"example-anna": ANNA, "example-bob": BOB}.items():
            chat = Chat(engram, user, "chat-1")  # Each customer has a "chat-1" of their own.
            for message in messages:
                chat.hear(*message)

        for user in ("example-anna", "example-bob"):
            prompt = Chat(engram, user, "chat-2").prompt("What do you know about the Pro plan?")
            print(f"The prompt for {user}:\n{prompt}")

        print(f"Anna closes her account. {close_account(engram, 'example-anna')}")


if __name__ == "__main__":
    main()
