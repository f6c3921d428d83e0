"""The site: its pages, served live or written to a folder."""
