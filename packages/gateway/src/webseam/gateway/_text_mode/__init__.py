"""Tool calls and thoughts that a model writes as text.

A model with no tool calling is taught to write a heredoc. Any model may also write in the syntax
that it was trained on, which stays in its text when the server has no parser for it.

    request ─▶ guidance ─▶ upstream ─▶ channels ─▶ harvest ─▶ text and calls
                                           └─▶ reasoning

- `model` asks the upstream, and gives a broken call one chance to be corrected.
- `guidance` writes tools, calls and results as text. Native mode does without it.
- `turn` passes the text of the upstream's events through the next two.
- `channels` parts a model's thoughts from its answer.
- `harvest` finds the calls in the answer, and asks `prose` whether one is only quoted.
- `syntaxes` is the table of how each family writes a call. To add a family, add an entry there.
- `markers` finds the place where one of those begins.
- `bodies`, `loose_json` and `cursor` read a call's arguments, and `calls` matches it to a tool.
"""

from .model import TextCallModel

__all__ = ["TextCallModel"]
