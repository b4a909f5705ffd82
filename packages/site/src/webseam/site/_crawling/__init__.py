"""Finding the pages of a site and reading them politely."""
