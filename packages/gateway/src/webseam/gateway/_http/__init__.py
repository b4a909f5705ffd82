"""The HTTP face: paths, admission, delivery of a reply, and the server."""
