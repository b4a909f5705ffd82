from webseam.text.escaping import *  # noqa: F403
