"""OpenAI's levels of reasoning effort, and Anthropic's budgets of thinking tokens."""

DEFAULT_EFFORT = "high"
"""What Anthropic's adaptive thinking spends when no effort is named."""
LEAST_BUDGET = 1_024
BUDGETS = {"low": 2_048, "medium": 8_192, "high": 16_384, "xhigh": 16_384, "max": 16_384}


def effort_for(budget: int) -> str:
    return next((effort for effort, most in BUDGETS.items() if budget <= most), "high")
