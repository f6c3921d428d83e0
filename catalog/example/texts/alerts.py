"""Monitoring alerts. One incident raises several, so they are not independent items."""

import json
from dataclasses import dataclass
from random import Random

from catalog.example.datasets import Item

ALERTS_PER_INCIDENT = 3
SEVERITIES = ["critical", "warning", "info"]
ACTIONS = ["page", "ticket", "dismiss"]
TEAMS = {"checkout": "payments", "invoicing": "payments", "search": "data", "gateway": "platform"}
# The right action, the severity that the monitor gives it, the alert, and what else is known.
SCENARIOS = (
    ("page", "critical", "{n}% of requests are failing", "Rising since the last release"),
    ("page", "critical", "No healthy instance for {n} seconds", "Customers see an error page"),
    ("page", "critical", "Database refused {n} connections", "The pool is exhausted"),
    ("page", "warning", "Disk is {n}% full", "At this rate it fills within the hour"),
    ("page", "warning", "{n} writes were dropped", "Customer records are being lost"),
    ("ticket", "warning", "Certificate expires in {n} days", "Automatic renewal is switched off"),
    ("ticket", "warning", "Nightly job ran {n} minutes late", "Third time this month"),
    ("ticket", "critical", "One replica is {n} seconds behind", "Two others carry the load"),
    ("ticket", "info", "Memory is up {n}% in a week", "It falls only after a restart"),
    ("dismiss", "info", "Cache hit rate dipped to {n}%", "Back to normal within a minute"),
    ("dismiss", "info", "{n} workers were replaced", "Part of a routine release"),
    ("dismiss", "critical", "Latency is up {n}%", "A load test is booked for this hour"),
)


@dataclass(frozen=True)
class Alert(Item):
    difficulty: float


def decision(action: str, team: str) -> str:
    return json.dumps({"action": action, "team": team})


def by_severity(alert: Item) -> str:
    """What production does: it trusts the monitor's severity."""
    action = ACTIONS[SEVERITIES.index(alert.fields["severity"])]
    return decision(action, TEAMS[alert.fields["service"]])


def make_alerts(count: int, rng: Random) -> tuple[Alert, ...]:
    alerts: list[Alert] = []
    while len(alerts) < count:
        for scenario in rng.sample(SCENARIOS, len(SCENARIOS)):
            alerts += _incident(len(alerts), scenario, rng)
    return tuple(alerts[:count])


def _incident(first: int, scenario: tuple[str, str, str, str], rng: Random) -> list[Alert]:
    action, severity, message, context = scenario
    service = rng.choice(list(TEAMS))
    fields = {
        "incident": f"inc_{101 + first // ALERTS_PER_INCIDENT}",
        "service": service,
        "severity": severity,
        "out_of_hours": rng.random() < 0.4,
    }
    misleading = ACTIONS.index(action) != SEVERITIES.index(severity)
    difficulty = 0.3 * misleading + rng.uniform(0, 0.8)
    alerts = []
    for number in range(1001 + first, 1001 + first + ALERTS_PER_INCIDENT):
        body = {
            "alert": number,
            "service": service,
            "instance": f"{service}-{rng.randint(1, 9)}",
            "severity": severity,
            "message": message.format(n=rng.randint(35, 90)),
            "context": context,
        }
        text, answer = json.dumps(body, indent=2) + "\n", decision(action, TEAMS[service])
        alerts.append(Alert(f"alert_{number}", text, fields, answer, difficulty))
    return alerts
