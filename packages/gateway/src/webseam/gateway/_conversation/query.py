"""Make a search query of what a person typed, less what they may have pasted with it.

A query goes to a third party, so code blocks and whatever looks like a key are left out.
"""

import re

_LOOKED_AT_CHARACTERS = 4_000

_CODE_BLOCK = r"""(?smx)
      (?P<fence>`{3,9}+|~{3,9}+)[`~]*+ .*? (?:(?P=fence)[`~]*+|\Z)  # It may open in mid-line.
    | <(?P<tag>pre|code)\b .*? (?:</(?P=tag)>|\Z)
    | -----BEGIN .*? (?:-----END[^\n]*+|\Z)
    | (?:^[ \t\r]*+|:[ \t\r]*+) (?:\n(?:[ ]{4}|\t)[^\n]*+)++  # Indented, after a blank or a colon.
"""
_SECRET_NAME = (  # Such as DB_PASSWORD or apiKey, and not Turkey.
    r"(?<![\w-])[\w-]{0,40}?(?:(?<![a-z])(?i:key|pass|auth|pwd)|Key|Pass|密码|密钥"
    r"|(?i:apikey|token|secret|passw(?:or)?d|passphrase|credentials?))(?:[_-]\w{1,20})?"
)
_VALUE = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\S++)"""
_KEYS = (
    r"(?<=://)[^\s/]*@",  # postgres://ann:hunter2@host
    r"(?i:\b(?:authorization|cookie)[\"']?: )[^\n]++",
    rf"{_SECRET_NAME}[\"']?[ \t]*+[:=：][=>]?[ \t]*+{_VALUE}",
    rf"(?=--){_SECRET_NAME} {_VALUE}",
    r"(?<!\S)(?:-u|--user) \S+:\S++",
    r"(?i:(?:\b(?:bearer|key|token|secret|password)|密码|密钥)(?: is | was |是| ))(?=\S*\d)\S{6,}+",
    r"(?<![\w-])(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|gsk|hf|xai|tvly)[-_][\w-]{12,}+",
    r"(?<![\w-])(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}+",
    r"[\w-]{0,20}[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"(?<![\w./+])(?=[\w/+]*\d)(?=[\w/+]*[A-Z])[A-Za-z0-9/+]{32,}+=*+",  # Base64
    # Any word with a long unbroken run of both letters and digits.
    r"(?<![\w-])[\w-]*?(?<![A-Za-z0-9])(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{16}[\w-]*+",
)


def query_from(typed: str, max_characters: int) -> str:
    prose = re.sub(_CODE_BLOCK, " ", typed).strip()
    prose = prose[: _LOOKED_AT_CHARACTERS + 1]
    if len(prose) > _LOOKED_AT_CHARACTERS:  # Half a key would not be recognised.
        prose = re.sub(r"(?<![!-~])[!-~]++\Z", "", prose)
    for key in _KEYS:
        prose = re.sub(key, " ", prose, flags=re.ASCII)
    return " ".join(prose.split())[:max_characters].rstrip()
