"""The vocabulary that all stages share. It knows no protocol and does no I/O."""
