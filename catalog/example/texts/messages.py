"""Customers' emails and chats. Each asks for one thing, and some mention another in passing."""

from dataclasses import dataclass
from random import Random

from catalog.example.datasets import Item

PLANS = ["free", "team", "enterprise"]
REQUESTS = {
    "refund": (
        "We were charged twice in {month} and would like a refund of the second payment.",
        "Please refund the {n} seats that we never used.",
        "The {month} renewal went through by mistake. Can we have that money back?",
        "I bought the add-on for the wrong workspace, so please reverse the charge.",
        "You billed us for {n} days when the service was down, and we expect a refund.",
    ),
    "invoice": (
        "Could you resend the invoice for {month}? Our accountant cannot find it.",
        "Our tax number is missing from the last {n} invoices.",
        "I need a receipt for the {month} payment, made out to our new address.",
        "Why is the {month} invoice higher than the one before?",
        "Can the bill go to our finance team from now on, and not to me?",
    ),
    "cancel": (
        "Please cancel our subscription at the end of {month}.",
        "We are closing the business and will not need the account after {month}.",
        "How do I cancel before the next renewal?",
        "We have moved to another tool, so please do not renew us.",
        "I want to cancel the trial before it turns into a paid plan.",
    ),
    "upgrade": (
        "We are hiring and need {n} more seats from {month}.",
        "What would it cost to upgrade to the next plan?",
        "We keep reaching the project limit. How do we get a bigger one?",
        "Please upgrade us to yearly billing with priority support.",
        "Can I add the {feature} module to our plan today?",
    ),
    "sign_in": (
        "The password reset link says that it has expired, {n} times now.",
        "I have a new phone and cannot get past the two-step code.",
        "Single sign-on sends {n} of our people round in a loop.",
        "My account is locked after too many password attempts.",
        "I cannot sign in since my email address changed in {month}.",
    ),
    "bug": (
        "The {feature} page shows an error whenever I press Save.",
        "Totals in {feature} are out by a day's worth of entries.",
        "The app crashes when I open {feature} on a tablet.",
        "Since the update, {feature} stays blank for {n} of our users.",
        "Exporting from {feature} gives an empty file and no error.",
    ),
    "feature": (
        "It would be great to have a dark theme in {feature}.",
        "Is there any plan to let us schedule {feature} exports every week?",
        "Could you add keyboard shortcuts to {feature}?",
        "We would love to share {feature} with clients who have no account.",
        "One suggestion: let us undo changes in {feature}.",
    ),
}
ASIDES = {
    "refund": "The refund from last time arrived, thank you.",
    "invoice": "I noticed this while looking for an old invoice.",
    "cancel": "A colleague wanted to cancel last year, and I talked them out of it.",
    "upgrade": "We may upgrade later, but not yet.",
    "sign_in": "I had to reset my password to send this.",
    "bug": "The error I reported last week has gone, by the way.",
    "feature": "The calendar that we suggested works nicely.",
}
MONTHS = ("January", "March", "April", "June", "August", "September", "November")
FEATURES = ("reports", "timesheets", "expenses", "estimates", "approvals")
EMAIL_OPENERS = ("Hello,", "Good morning,", "Dear support team,", "Hi there,", "Hello again,")
EMAIL_CLOSERS = ("Many thanks.", "Kind regards.", "Thanks in advance.", "Sent from my phone.")
CHAT_OPENERS = ("hi", "hello?", "quick question", "anyone there?", "hey, sorry to bother you")
URGENT = ("This is urgent.", "We need an answer today.", "Please treat this as a priority.")


@dataclass(frozen=True)
class Message(Item):
    aside: str | None
    difficulty: float


def make_messages(channel: str, count: int, rng: Random) -> tuple[Message, ...]:
    return tuple(_message(channel, number, rng) for number in range(1001, 1001 + count))


def _message(channel: str, number: int, rng: Random) -> Message:
    intent = rng.choice(list(REQUESTS))
    slots = {"month": rng.choice(MONTHS), "feature": rng.choice(FEATURES), "n": rng.randint(3, 12)}
    sentences = [rng.choice(REQUESTS[intent]).format(**slots)]
    aside = rng.choice([other for other in ASIDES if other != intent])
    mixed, urgent = rng.random() < 0.35, rng.random() < 0.25
    if mixed:
        sentences.append(ASIDES[aside])
    if urgent:
        sentences.append(rng.choice(URGENT))
    body = " ".join(sentences)
    if channel == "chat":
        text = f"Chat {number}\n> {rng.choice(CHAT_OPENERS)}\n> {body.lower().rstrip('.')}\n"
    else:
        opener, closer = rng.choice(EMAIL_OPENERS), rng.choice(EMAIL_CLOSERS)
        text = f"Email {number}\n\n{opener}\n\n{body}\n\n{closer}\n"
    fields = {
        "channel": channel,
        "plan": rng.choices(PLANS, weights=(3, 5, 2))[0],
        "two_topics": mixed,
        "urgent": urgent,
        "months_as_customer": rng.randint(1, 48),
        "reply_to": f"customer{rng.randint(100, 999)}@example.com",
    }
    difficulty = 0.45 * mixed + rng.uniform(0, 0.6)
    return Message(
        f"{channel}_{number}", text, fields, intent, aside if mixed else None, difficulty
    )
