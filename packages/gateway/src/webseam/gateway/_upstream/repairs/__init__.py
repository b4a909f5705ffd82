"""What upstreams refuse, and how a request is rewritten so that they take it.

`table` pairs each refusal with its repair. The other modules hold the rewrites, each a function
from a conversation to a conversation. A rewrite treats a message alike in every request, so a later
request still only appends to an earlier one. Only `newest_images` cannot.
"""
