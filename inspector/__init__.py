"""Live views over per-item scores and text: compare, item, sheet, and the API."""
