"""The log of chats picked for a later version of the email dataset."""

from collections.abc import Sequence

from catalog.example.texts.messages import Message
from catalog.example.writer import Record, Writer

USED = 10
NOTE = "Customers write like this in emails too."


def write_picks(out: Writer, chats: Sequence[Message]) -> tuple[Message, ...]:
    """Pick the hardest chats, and return those that went into the second version."""
    hardest = sorted(chats, key=lambda chat: chat.difficulty, reverse=True)
    used, dropped, waiting = hardest[:USED], hardest[USED], hardest[USED + 1 : USED + 5]
    log = [_pick(chat, out.at(15), "email_intents_v1") for chat in (*used, dropped)]
    log.append(_entry("drop", dropped, out.at(14)) | {"note": "Ten are enough for one version."})
    log += [_entry("used", chat, out.at(13)) | {"into": "email_intents_v2"} for chat in used]
    log += [_pick(chat, out.at(3), "email_intents_v2") for chat in waiting]
    out.lines("data/picks.jsonl", log)
    return tuple(sorted(used, key=lambda chat: chat.item_id))


def _entry(action: str, chat: Message, at: str) -> Record:
    return {"action": action, "item": chat.item_id, "from": "chat_intents", "at": at}


def _pick(chat: Message, at: str, target: str) -> Record:
    return _entry("pick", chat, at) | {
        "for": [target],
        "sha256": chat.sha256,
        "tags": {"why": "two topics" if chat.aside else "hard"},
        "note": NOTE,
        "by": "evh example",
    }
