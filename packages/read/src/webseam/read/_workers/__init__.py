"""The processes that do all work whose cost a page controls."""
