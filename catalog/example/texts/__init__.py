"""The made-up items, put together from templates about an invented invoicing product."""
