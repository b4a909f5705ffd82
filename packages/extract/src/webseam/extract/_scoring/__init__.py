"""Each block's chance of being main content."""
