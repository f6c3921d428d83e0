"""Manifests, the review gate, and the history that git keeps of them."""
