"""The write commands' work. Each reads a `Project`, and says in a `Change` what to write."""
