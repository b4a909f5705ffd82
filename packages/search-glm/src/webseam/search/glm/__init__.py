"""Search through GLM (Z.ai and Zhipu) with webseam."""
