"""From scores to the blocks that are kept."""
