"""The read commands as tools for an agent."""
