"""From HTML to blocks of text in a tree of boxes."""
