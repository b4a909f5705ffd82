"""Raised and lowered text, which would otherwise turn 10³ into 103."""

_SIGNS = "0123456789+-−=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_SAME_ON_THE_LINE = frozenset({"", "st", "nd", "rd", "th", "er", "re", "®", "™", "*", "†", "‡"})


def shifted(text: str, *, is_raised: bool) -> str:
    if text.strip() in _SAME_ON_THE_LINE:
        return text
    if not text.strip(f" {_SIGNS}"):
        return text.translate(_RAISED if is_raised else _LOWERED)
    sign = "^" if is_raised else "_"
    return f"{sign}{text}" if len(text) == 1 else f"{sign}({text})"
