"""The invented systems: what they charge, how long they take and where they slip."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from catalog.example.writer import Record


@dataclass(frozen=True)
class System:
    config_id: str
    params: Record
    first_token_ms: float
    ms_per_token: float = 0.0
    thinking_tokens: int = 0

    def usage(self, prompt: str, output: str, rng: Random) -> dict[str, float]:
        """The cost, tokens and latency of one call."""
        if self.params["provider"] == "recorded":
            return {"cost_usd": 0.0}
        load = rng.lognormvariate(0, 0.25)
        if "model" not in self.params:
            return {"cost_usd": 0.0, "latency_ms": round(self.first_token_ms * load, 2)}
        tokens_in = len(prompt) // 4 + 1
        tokens_out = len(output) // 4 + 1 + round(self.thinking_tokens * rng.uniform(0.5, 1.5))
        price_in = self.params.get("usd_per_mtok_in", 0)
        price_out = self.params.get("usd_per_mtok_out", 0)
        return {
            "cost_usd": round((tokens_in * price_in + tokens_out * price_out) / 1e6, 8),
            "tokens_in": tokens_in,
            "tokens_out": tokens_out,
            "latency_ms": round((self.first_token_ms + tokens_out * self.ms_per_token) * load, 1),
        }


def model_params(model: str, tier: str, prices: tuple[float, float] | None = None) -> Record:
    """A model with prices (USD per million tokens, in and out) is hosted; one without is local."""
    params: Record = {
        "provider": "examplecloud" if prices else "local",
        "model": model,
        "family": model.partition("-")[0],
        "price_tier": tier,
        "temperature": 0.2,
    }
    if prices:
        params["usd_per_mtok_in"], params["usd_per_mtok_out"] = prices
    return params


LARGE = System("quillon_large", model_params("quillon-large", "large", (5.0, 20.0)), 900, 22)
MINI = System("quillon_mini", model_params("quillon-mini", "small", (0.25, 1.0)), 260, 6)
MEDIUM = System("tarnwick_medium", model_params("tarnwick-medium", "mid", (1.2, 4.8)), 480, 12)
THINKER = System(
    "tarnwick_thinker", model_params("tarnwick-thinker", "large", (4.0, 16.0)), 1200, 14, 600
)
LOCAL = System("brindlemoor_8b", model_params("brindlemoor-8b", "free"), 350, 35)
KEYWORDS = System("keyword_rules", {"provider": "rules", "price_tier": "free"}, 0.4)
FIRST_SENTENCES = System(
    "first_sentences", {"provider": "rules", "price_tier": "free", "sentences": 2}, 0.2
)


def slips(difficulty: Mapping[str, float], count: int, rng: Random) -> set[str]:
    """The items that a system gets wrong: mostly the hard ones, but not the same for everyone.

    The count is set and not drawn, so that the story depends little on the seed.
    """
    felt = {item_id: level + rng.gauss(0, 0.3) for item_id, level in difficulty.items()}
    return set(sorted(felt, key=felt.__getitem__, reverse=True)[: max(count, 0)])
