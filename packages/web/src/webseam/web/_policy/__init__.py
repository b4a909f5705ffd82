"""The rules for where a request may go: public addresses and domain lists."""
