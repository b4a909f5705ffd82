"""Routes for the sites whose plain pages read badly. Each module is a plugin of its own."""
