"""Make a search query of what a person typed, less what they may have pasted with it.

A query goes to a third party, so code blocks and whatever looks like a key are left out. Words such
as "key" and "pass" are also ordinary English, so what follows them must itself look like a secret.
"""

import re

_LOOKED_AT_CHARACTERS = 4_000

_CODE_BLOCK = r"""(?smx)
      (?P<fence>`{3,9}+|~{3,9}+)[`~]*+ .*? (?:(?P=fence)[`~]*+|\Z)  # It may open in mid-line.
    | <(?P<tag>pre|code)\b .*? (?:</(?P=tag)>|\Z)
    | -----BEGIN .*? (?:-----END[^\n]*+|\Z)
    | (?:^[ \t\r]*+|:[ \t\r]*+) (?:\n(?:[ ]{4}|\t)[^\n]*+)++  # Indented, after a blank or a colon.
"""
_MARKER_IN_A_SENTENCE = r"(?:```|~~~|<pre>|<code>) [^\n`~<]*+"  # How do I escape ``` in Markdown?

_PASSWORD = r"(?:(?i:passw(?:or)?d|passphrase|api ?key)|密码|密钥)"
_SECRET_WORD = (
    rf"(?:(?<![a-z])(?i:key|pass|auth|pwd)|Key|Pass|{_PASSWORD}|(?i:token|secret|credentials?))"
)
_NAME = rf"(?<![\w-])[\w-]{{0,40}}?{_SECRET_WORD}(?:[_-]\w{{1,20}})?"  # DB_PASSWORD, not Turkey.
_ORDINARY_WORD = r"(?:[Kk]ey|[Pp]ass|[Aa]uth|[Tt]oken|[Ss]ecret|[Cc]redentials?)[ :：]|key="
_QUESTION_WORD = r"(?i:how|what|why|when|where|which|who|can|should|is|does|do)\s"

_UNSPACED = r"[^\s\u3000-\u9fff\uff00-\uffef]"  # Chinese puts no space after a value.
_VALUE = rf"""(?:"[^"\n]*+"|'[^'\n]*+'|{_UNSPACED}++)"""
_SECRET_LIKE = (  # Such as hunter2 or p@ssword, and not 2048-bit.
    rf"(?={_UNSPACED}{{6}})"
    rf"(?=[!-~]{{0,80}}?(?:[A-Za-z]\d|\d[A-Za-z]|\d{{6}}|\w[!@#$%^&*+]\w|[A-Za-z]{{16}})){_VALUE}"
)
_EQUALS = r"""["']?[ \t]*+[:=：][=>]?[ \t]*+"""
_IS = r"""(?: is | was |是|["'], ?|>| )"""
_CLASS_NAME = r"(?:[A-Z][a-z]{2,}+\d{0,3}+){3,}+[A-Z]{0,3}+\b"  # Qwen2ForCausalLM

_SECRETS = (
    r"(?<=://)[^\s/]*@",  # postgres://ann:hunter2@host
    r"""(?i:\bauthorization["']?: ["']?(?:basic|bearer|digest|token) )[^\n]++""",
    r"""(?i:\bcookie["']?: )(?=\S+=)[^\n]++""",
    # A name and its value.
    rf"(?!{_ORDINARY_WORD}){_NAME}{_EQUALS}(?!{_QUESTION_WORD}){_VALUE}",  # apiKey: hunter
    rf"(?m:^[ \t]*+{_NAME}{_EQUALS}{_VALUE}[ \t\r]*+$)",  # A line of a settings file.
    rf"(?:{_NAME}|(?i:\bbearer|\bauthorization))(?:{_EQUALS}|{_IS}){_SECRET_LIKE}",
    rf"{_PASSWORD}(?: is | was |是)(?=[!-~]*\d){_VALUE}",
    # The flags of commands.
    rf"(?=--){_NAME} {_VALUE}",
    r"(?<!\S)(?:-u|--user) \S+:\S++",
    rf"(?<!\S)-p ?{_SECRET_LIKE}",
    # Keys with no name: vendors', UUIDs and Base64.
    r"(?<![\w-])(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|gsk|hf|xai|tvly)[-_]"
    r"(?=[\w-]*(?:[A-Z\d]|[a-z]{16}))[\w-]{12,}+",
    r"(?<![\w-])(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}+",
    r"[\w-]{0,20}[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    rf"(?<![\w./+])(?!{_CLASS_NAME})(?=[\w/+]*\d)(?=[\w/+]*[A-Z])[A-Za-z0-9/+]{{32,}}+=*+",
    # Any word with a long unbroken run of both letters and digits.
    rf"(?<![\w-])[\w-]*?(?<![A-Za-z0-9])(?!{_CLASS_NAME})"
    r"(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{16}[\w-]*+",
)


def query_from(typed: str, max_characters: int) -> str:
    prose = re.sub(_CODE_BLOCK, _unless_only_named, typed).strip()
    prose = prose[: _LOOKED_AT_CHARACTERS + 1]
    if len(prose) > _LOOKED_AT_CHARACTERS:  # Half a key would not be recognised.
        prose = re.sub(r"(?<![!-~])[!-~]++\Z", "", prose)
    for secret in _SECRETS:
        prose = re.sub(secret, " ", prose, flags=re.ASCII)
    return " ".join(prose.split())[:max_characters].rstrip()


def _unless_only_named(block: re.Match[str]) -> str:
    """Drop a block of code, but keep a last line that merely speaks of the marker of one."""
    return block[0] if re.fullmatch(_MARKER_IN_A_SENTENCE, block[0].rstrip()) else " "
