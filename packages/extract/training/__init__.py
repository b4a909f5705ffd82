"""Makes the scorer's weights. Not part of the wheel."""
