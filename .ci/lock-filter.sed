# Git's clean filter for uv.lock: keep the pins, drop every address.
/^sdist = /d
/^wheels = \[/,/^\]/d
/^\[manifest\]$/,/^\]$/d
s#registry = "[^"]*"#registry = "default"#
