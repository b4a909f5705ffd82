"""Deadlines, threads, locks and counters, which the other webseam packages use too."""
