"""Finding passages. A worker cuts a page into scored pieces, and the best that fit are joined."""
