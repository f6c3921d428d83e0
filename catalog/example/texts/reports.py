"""Support tickets and incident reports, built from facts that a summary may keep or lose."""

from dataclasses import dataclass
from random import Random

from catalog.example.datasets import Item
from catalog.example.texts.messages import PLANS

# Each fact is: as the writer put it | as the reference sums it up | the same in other words.
PROBLEMS = {
    "billing": (
        "Our card was charged twice for the same renewal.|Card charged twice for one renewal|"
        "Duplicate renewal payment taken",
        "Every invoice we send shows last year's tax rate.|Invoices show an outdated tax rate|"
        "Old tax rate appears on bills",
        "Payment reminders go to clients who have already paid.|Reminders go to clients who paid|"
        "Settled clients still get chased",
    ),
    "account": (
        "Signing in just brings us back to the sign-in page.|Sign-in loops back to the start|"
        "Users cannot log in",
        "The invitations we send to new colleagues never arrive.|Invitation emails never arrive|"
        "New colleagues get no invite",
        "Our managers have lost the right to approve expenses.|Managers cannot approve expenses|"
        "Expense approval rights have vanished",
    ),
    "data": (
        "The spreadsheet export stops part of the way through.|Spreadsheet export is cut short|"
        "Exported files are incomplete",
        "Importing contacts turns accented letters into question marks.|"
        "Contact import garbles accented letters|Imported names lose their accents",
        "The bank feed lists each transaction two times.|Bank feed duplicates transactions|"
        "Bank entries appear twice",
    ),
    "mobile": (
        "The phone app closes as soon as we photograph a receipt.|App crashes on receipt photos|"
        "Scanning receipts closes the app",
        "Hours that we log without signal are gone once we reconnect.|Offline hours are lost|"
        "Time logged offline disappears",
        "The timer keeps running after we press Stop.|Timer ignores the Stop button|"
        "The timer cannot be stopped",
    ),
}
TICKET_DETAILS = (
    (
        "So far {n} people on our team have run into it.|Affects {n} people|{n} users hit",
        "We have seen it in {n} of our workspaces.|Affects {n} workspaces|Seen in {n} workspaces",
        "It has happened {n} times this week.|Happened {n} times this week|{n} cases so far",
    ),
    (
        "It all began right after the update on {day}.|Began after the {day} update|Since {day}",
        "Things were fine until we changed plans on {day}.|Began after a plan change on {day}|"
        "Started when they switched plans",
        "We moved to a new domain on {day}, which may matter.|Follows a domain move on {day}|"
        "Their domain changed recently",
    ),
    (
        "Could somebody phone us about it?|Wants a phone call|Asks to be rung",
        "We need it working before we close the month.|Needs a fix before month end|"
        "Deadline is the monthly close",
        "Is there some way around it in the meantime?|Asks for a workaround|Wants a stopgap",
        "We would like a credit for the time this has cost.|Asks for a credit|Wants compensation",
    ),
)
SERVICES = ("checkout", "search", "invoicing", "reporting", "notifications")
INCIDENT_FACTS = (
    (
        "Requests to {service} began to fail for most customers.|Most {service} requests failed|"
        "Outage in {service}",
        "Pages that rely on {service} took over ten seconds to load.|Severe slowdown in {service}|"
        "Pages using {service} were slow",
        "Customers were shown stale data by {service}.|Stale data served by {service}|"
        "Old results came from {service}",
    ),
    (
        "A certificate had expired during the night.|Caused by an expired certificate|"
        "A certificate ran out",
        "A migration had locked the busiest table.|Caused by a migration locking a table|"
        "A schema change blocked the database",
        "Debug logs had filled the disk on the primary.|Caused by a full disk|Storage ran out",
        "A mistyped setting had gone out with the morning release.|Caused by a mistyped setting|"
        "A release carried bad configuration",
    ),
    (
        "Service was back to normal {n} minutes after the first alert.|Recovered in {n} minutes|"
        "Lasted {n} minutes",
        "Moving traffic to the standby ended it after {n} minutes.|"
        "Failover ended it in {n} minutes|The standby took over",
    ),
    (
        "We will add an alert that would have caught this sooner.|An earlier alert is planned|"
        "Monitoring will improve",
        "The runbook was out of date and is being rewritten.|The runbook is being rewritten|"
        "Instructions will be updated",
        "A drill is booked to practise this failure.|A drill is booked|The team will rehearse it",
    ),
)
SMALL_TALK = (
    "I hope this is the right place to ask.",
    "We have been customers for years and rarely need to write.",
    "I tried another browser and it made no difference.",
    "Sorry if this has been reported already.",
    "I looked through the help pages and found nothing.",
)
ROUTINE = (
    "This review looks for causes and not for blame.",
    "The on-call engineer opened a channel and posted updates throughout.",
    "The status page was updated twice.",
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


@dataclass(frozen=True)
class Fact:
    written: str
    summed_up: str
    reworded: str


@dataclass(frozen=True)
class Report(Item):
    facts: tuple[Fact, ...]
    sentences: tuple[str, ...]


def make_ticket(number: int, rng: Random) -> Report:
    area = rng.choice(list(PROBLEMS))
    templates = [rng.choice(options) for options in (PROBLEMS[area], *TICKET_DETAILS)]
    facts = _facts(templates, n=rng.randint(3, 19), day=rng.choice(DAYS))
    chatter = rng.sample(SMALL_TALK, rng.randint(0, 3))
    fields = {"area": area, "plan": rng.choice(PLANS), "rambling": len(chatter) > 1}
    return _report("ticket", number, facts, chatter, fields, rng)


def make_incident(number: int, rng: Random) -> Report:
    service, minutes = rng.choice(SERVICES), rng.randint(8, 95)
    facts = _facts([rng.choice(options) for options in INCIDENT_FACTS], n=minutes, service=service)
    chatter = rng.sample(ROUTINE, rng.randint(1, 3))
    fields = {"service": service, "outage": minutes * 60}
    return _report("incident", number, facts, chatter, fields, rng)


def _facts(templates: list[str], **slots: object) -> tuple[Fact, ...]:
    return tuple(Fact(*template.format(**slots).split("|")) for template in templates)


def _report(
    kind: str,
    number: int,
    facts: tuple[Fact, ...],
    chatter: list[str],
    fields: dict[str, object],
    rng: Random,
) -> Report:
    sentences = [fact.written for fact in facts]
    for sentence in chatter:
        sentences.insert(rng.choice((0, 2, len(sentences))), sentence)
    text = f"{kind.capitalize()} {number}\n\n{' '.join(sentences)}\n"
    summary = " ".join(f"{fact.summed_up}." for fact in facts)
    return Report(f"{kind}_{number}", text, fields, summary, facts, tuple(sentences))
