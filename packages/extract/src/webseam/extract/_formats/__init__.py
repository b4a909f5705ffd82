"""One converter for each format, and the table that chooses among them."""
