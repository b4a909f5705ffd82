"""How each family of models writes a tool call.

A block is one call, or several between a `begin` and an `end`:

    begin   head body tail   head body tail   end

In the patterns a space stands for any white space, or none. Every repeat in a `begin`, a `head` or
the start of a body is bounded, since text is held back for as long as it might become one.
"""

import attrs

from .._json import Malformed
from .bodies import Body, JsonArguments, JsonCalls, Keywords, Tags
from .calls import WrittenCall
from .cursor import Cursor, any_of

MARKER = "RCC_TOOL_CALLS_JSON"


@attrs.frozen(kw_only=True)
class Syntax:
    """The patterns around a family's calls. One that the family lacks is empty."""

    begin: str = ""
    head: str
    """The start of a call. It has the group `name`, unless the body holds the tool's name."""
    body: Body
    tail: str = ""
    end: str = ""
    opens_reply: bool = False
    """Whether the syntax is too like ordinary text to count anywhere but at a reply's start."""
    is_taught: bool = False
    """Whether the gateway asked for this syntax, which then cannot be meant for the client."""

    @property
    def opener(self) -> str:
        """The pattern of the least text that shows a block to have started."""
        return f"(?:{self.begin})(?:{self.head}) (?:{any_of(self.body.start, self.tail)})"

    def read(self, cursor: Cursor) -> list[WrittenCall]:
        """Move past the block whose opener is at the cursor, even if it is `Malformed`."""
        cursor.take(self.begin)
        try:
            calls = self._read_call(cursor)
            while self.begin and cursor.sees(self.head):
                calls += self._read_call(cursor)
        except Malformed:
            cursor.skip_to(self.end or any_of(self.tail, self.opener))
            cursor.take(self.end or self.tail)
            raise
        cursor.take(self.end)
        return calls

    def _read_call(self, cursor: Cursor) -> list[WrittenCall]:
        head = cursor.take(self.head)
        name = head.groupdict().get("name") if head else None
        calls = self.body.read(cursor, name or "", self.tail)
        cursor.take(self.tail)
        return calls


_NAME = r"(?P<name>[\w.:-]{1,200})"
_KEY = r"(?P<key>[^<>\"\n]{1,200})"

# <<RCC_TOOL_CALLS_JSON {"tool_calls": [{"name": "read", "input": {…}}]} RCC_TOOL_CALLS_JSON
# Small models put words of their own in the place of RCC.
_MARK = r"(?i:[A-Z_]{0,40}TOOL_CALLS(?:_JSON)?)"
_HEREDOC = Syntax(
    head=rf"(?:[-*•]\x20?)?<<\x20?['\"]?{_MARK}['\"]?",
    body=JsonCalls(start=r"\{|\[ \{|```|\n|\Z"),
    tail=_MARK,
    is_taught=True,
)
# Models wrap it in a code fence unasked.
_FENCED_HEREDOC = attrs.evolve(
    _HEREDOC,
    head=rf"```\w{{0,12}} <<\x20?['\"]?{_MARK}['\"]?",
    tail=rf"{_MARK}(?: ```)?|```",
    opens_reply=True,
)
# They also lose its arrows, or keep little else.
_MANGLED_HEREDOC = attrs.evolve(
    _HEREDOC,
    head=rf"<?{MARKER}|<<\w{{1,80}}_JSON",
    body=JsonCalls(),
    tail=r"\w{1,80}_JSON",
    opens_reply=True,
)

_HERMES = Syntax(head="<tool_call>", body=JsonCalls(), tail="</tool_call>")

# Qwen often leaves out the opening <tool_call>, and sometimes a </parameter>.
_QWEN_CODER = Syntax(
    head=f"(?:<tool_call> )?<function={_NAME}>",
    body=Tags(
        rf"<parameter={_KEY}>(?:\r?\n)?",
        value_end=r"(?:\r?\n)?</parameter>|\r?\n(?=<parameter=|</function> (?:</tool_call>|\Z))",
    ),
    tail="</function>(?: </tool_call>)?|</tool_call>",
)

_GLM = Syntax(
    head=f"<tool_call> {_NAME}",
    body=Tags(f"<arg_key>{_KEY}</arg_key> <arg_value>", value_end="</arg_value>"),
    tail="</tool_call>",
)


def _invoke(prefix: str) -> Syntax:
    """Describe `<invoke name="read"><parameter name="path">…`, whose tags take a prefix."""
    calls = f"{prefix}(?:calls|tool_calls?|function_calls)"
    is_string = r'string="(?P<string>true|false)"'
    return Syntax(
        begin=f"(?:<{calls}> )?",
        head=f'<{prefix}invoke name="{_NAME}" >',
        body=Tags(
            f'<{prefix}parameter name="{_KEY}"(?: {is_string})? >',
            value_end=f"</{prefix}parameter>",
        ),
        tail=f"</{prefix}invoke>",
        end=f"</{calls}>",
    )


# DeepSeek's bar also comes doubled, as a double bar and in ASCII.
_BAR = "[｜‖|]{1,2}"
_DEEPSEEK_V4 = _invoke(f" {_BAR} DSML {_BAR} ")
_MINIMAX_AND_MUSE = _invoke("(?:minimax:|atem:)?")

_DEEPSEEK_V3 = Syntax(
    begin=f"(?:<{_BAR}tool[▁_]calls[▁_]begin{_BAR}> )?",
    head=f"<{_BAR}tool[▁_]call[▁_]begin{_BAR}> "
    f"(?:function<{_BAR}tool[▁_]sep{_BAR}>{_NAME}|{_NAME} <{_BAR}tool[▁_]sep{_BAR}>)",
    body=JsonArguments(),
    tail=f"<{_BAR}tool[▁_]call[▁_]end{_BAR}>",
    end=f"<{_BAR}tool[▁_]calls[▁_]end{_BAR}>",
)

_KIMI = Syntax(
    begin=r"(?:<\|tool_calls?_section_begin\|> )?",
    head=rf"<\|tool_call_begin\|> {_NAME} <\|tool_call_argument_begin\|>",
    body=JsonArguments(),
    tail=r"<\|tool_call_end\|>",
    end=r"<\|tool_calls?_section_end\|>",
)

# gpt-oss names the tool after the channel, and its template before. <|call|> is a stop token.
_START = r"<\|start\|>assistant"
_CHANNEL = r"<\|channel\|>[a-z]{1,16}"
_MESSAGE = r"(?:<\|constrain\|> )?(?:json |code )?<\|message\|>"
_HARMONY = Syntax(
    head=rf"(?:{_START} to={_NAME} {_CHANNEL}|(?:{_START} )?{_CHANNEL} to={_NAME}) {_MESSAGE}",
    body=JsonArguments(),
    tail=r"<\|call\|>|<\|end\|>",
)
# The prompt ends with `<|start|>assistant`, so a first message goes on from there.
_FIRST_HARMONY = attrs.evolve(_HARMONY, head=f"to={_NAME} {_CHANNEL} {_MESSAGE}", opens_reply=True)

_MISTRAL = Syntax(
    head=rf"\[TOOL_CALLS\] {_NAME}(?: \[CALL_ID\]\w{{1,64}})?(?: \[ARGS\])?", body=JsonArguments()
)
_EARLY_MISTRAL = Syntax(head=r"\[TOOL_CALLS\]", body=JsonCalls())

_GEMMA = Syntax(head=rf"<\|tool_call> call:{_NAME}", body=JsonArguments(), tail=r"<tool_call\|>")

_LLAMA = Syntax(head=r"<\|python_tag\|>", body=JsonCalls())
_LLAMA_FUNCTION = Syntax(head=f"<function={_NAME}>", body=JsonArguments(), tail="</function>")
_BARE_JSON = Syntax(
    head="",
    body=JsonCalls(
        start=rf'\{{ (?:"type" : "function" , )?"name" : "{_NAME}" , "(?:parameters|arguments)"'
    ),
    opens_reply=True,
)

_LFM = Syntax(
    begin=r"<\|tool_call_start\|> \[ ",
    head=rf"{_NAME}\(",
    body=Keywords(),
    tail=r"\)(?: ,)?",
    end=r"\](?: <\|tool_call_end\|>)?",
)
_OLMO = attrs.evolve(_LFM, begin="<function_calls> ", end="</function_calls>")

_INKLING = Syntax(
    head=rf"<\|message_model\|>{_NAME}<\|content_invoke_tool_json\|>",
    body=JsonCalls(),
    tail=r"<\|end_message\|>",
)

# An opener that starts with a new character must add it to the initials in `markers`.
HEREDOCS = (_HEREDOC, _FENCED_HEREDOC, _MANGLED_HEREDOC)
FAMILIES = (
    _HERMES,
    _QWEN_CODER,
    _GLM,
    _DEEPSEEK_V4,
    _DEEPSEEK_V3,
    _MINIMAX_AND_MUSE,
    _KIMI,
    _HARMONY,
    _FIRST_HARMONY,
    _MISTRAL,
    _EARLY_MISTRAL,
    _GEMMA,
    _LLAMA,
    _LLAMA_FUNCTION,
    _BARE_JSON,
    _LFM,
    _OLMO,
    _INKLING,
)
