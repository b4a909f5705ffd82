"""What the index takes from a page, and how it ranks pages. Nothing here knows of a database."""
