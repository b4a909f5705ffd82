"""The site index in PostgreSQL. `webseam.site` uses it when `[site] url` is set."""
