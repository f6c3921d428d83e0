"""The two routing goals: one weighs price against a margin, and one takes any cheaper tie."""

from catalog.example.decisions import write_goal
from catalog.example.writer import Writer

EMAIL_GOAL, CHAT_GOAL = "route_emails", "route_chats"


def write_routing_goals(out: Writer) -> None:
    write_goal(
        out,
        EMAIL_GOAL,
        title="Route customer emails",
        statement="Send each email to the right queue, paying no more than the accuracy is worth.",
        decision="Which model reads the support inbox.",
        context={"audience": "the support team", "usage": "about 40,000 emails a month"},
        output_contract=[{"format": "label", "structure": "one of seven intents"}],
        datasets=[
            {"dataset_id": "email_intents_v2", "role": "test"},
            {
                "dataset_id": "email_intents_v1",
                "role": "earlier version",
                "decides": False,
                "notes": "Kept for the record of round r1.",
            },
        ],
        references=[{"reference_id": "gold/email_intents_v2", "tier": "gold", "format": "label"}],
        success_criteria={
            "primary": {"measure": "correct", "direction": "higher"},
            "axes": {
                "quality": {"margin": 0.03, "note": "Three points of accuracy are tolerable."}
            },
            "strategy": "balanced",
            "tie_break": ["cost", "speed"],
            "min_items": 20,
            "guardrails": [
                {"name": "Cancellations", "rule": "A person reads every request to cancel."}
            ],
        },
    )
    write_goal(
        out,
        CHAT_GOAL,
        title="Route live chats",
        statement="Pick the queue while the customer waits, as cheaply as the evidence allows.",
        decision="Which model greets a chat.",
        context={"audience": "customers in the chat window", "usage": "every new chat"},
        output_contract=[{"format": "label", "structure": "one of seven intents"}],
        datasets=[{"dataset_id": "chat_intents", "role": "test"}],
        references=[{"reference_id": "gold/chat_intents", "tier": "gold", "format": "label"}],
        success_criteria={
            "primary": {"measure": "correct", "direction": "higher"},
            "axes": {"speed": {"limit": 2000, "unit": "ms", "note": "The customer is waiting."}},
            "strategy": "frugal",
            "min_items": 20,
        },
    )
