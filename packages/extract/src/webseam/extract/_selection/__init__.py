"""From scores to the blocks that are kept.

The scorer learned from labels that leave out authors, prices, captions and notes, and it judges
each block by odds. These rules restore what an agent needs and make units whole.

Invariants:
- A name is evidence, never a verdict. No rule drops most of the content for what it is called,
  and a section that is built like its neighbours is judged like them.
- Rules go by markup and structure. The few that read words only add to what structure finds.

Each step is a mask, with a flag for each block or for each box. A comment in HTML shows the markup
that the step below it is for.
"""
