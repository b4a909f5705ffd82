"""Search through Qwen (Alibaba Model Studio) with webseam."""
