"""What a person would not see on a page."""

from webseam.extract._visibility.hidden import find_hidden
from webseam.extract._visibility.styles import take_styles

__all__ = ["find_hidden", "take_styles"]
