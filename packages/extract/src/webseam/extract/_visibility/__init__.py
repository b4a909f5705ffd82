"""What a person would not see on a page."""

from webseam.extract._visibility.hidden import find_hidden

__all__ = ["find_hidden"]
