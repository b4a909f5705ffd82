"""From kept blocks to Markdown."""
