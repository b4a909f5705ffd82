"""Search through DeepSeek with webseam."""
