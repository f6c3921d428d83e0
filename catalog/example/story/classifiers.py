"""How the simulated systems answer when asked for a message's intent."""

from collections.abc import Sequence
from random import Random

from catalog.example.systems import slips
from catalog.example.texts.messages import Message

NEAREST = {
    "refund": "invoice",
    "invoice": "refund",
    "cancel": "refund",
    "upgrade": "feature",
    "sign_in": "bug",
    "bug": "feature",
    "feature": "upgrade",
}
KEYWORDS = {
    "refund": "refund",
    "invoice": "invoice",
    "cancel": "cancel",
    "upgrade": "upgrade",
    "password": "sign_in",
    "error": "bug",
    "suggest": "feature",
}


def by_keyword(messages: Sequence[Message]) -> dict[str, str]:
    return {
        message.item_id: next(
            (intent for word, intent in KEYWORDS.items() if word in message.text.lower()), "bug"
        )
        for message in messages
    }


def by_model(messages: Sequence[Message], mistakes: int, rng: Random) -> dict[str, str]:
    """A mistake names the topic mentioned in passing, or else the nearest intent."""
    wrong = slips({message.item_id: message.difficulty for message in messages}, mistakes, rng)
    return {
        message.item_id: (message.aside or NEAREST[message.answer])
        if message.item_id in wrong
        else message.answer
        for message in messages
    }
