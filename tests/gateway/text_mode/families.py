"""Write calls as each family of models does. Each writer takes pairs of name and arguments."""

import json

from tests.gateway.upstream import heredoc


def _plain(value):
    return value if isinstance(value, str) else json.dumps(value)


def _each(write, between="", begin="", end=""):
    return lambda *calls: begin + between.join(write(*call) for call in calls) + end


def _named(name, arguments, key="arguments"):
    return json.dumps({"name": name, key: arguments})


def _qwen_function(name, arguments):
    values = (f"<parameter={key}>\n{_plain(v)}\n</parameter>\n" for key, v in arguments.items())
    return f"<function={name}>\n{''.join(values)}</function>\n</tool_call>"


def _glm(gap):
    def write(name, arguments):
        values = (
            f"<arg_key>{key}</arg_key>{gap}<arg_value>{_plain(value)}</arg_value>{gap}"
            for key, value in arguments.items()
        )
        return f"<tool_call>{name}{gap}{''.join(values)}</tool_call>"

    return _each(write, gap)


def _invoke(prefix, wrapper, *, typed=True):
    def parameter(key, value):
        kind = f' string="{json.dumps(isinstance(value, str))}"' if typed else ""
        return f'<{prefix}parameter name="{key}"{kind}>{_plain(value)}</{prefix}parameter>\n'

    def write(name, arguments):
        values = "".join(parameter(*pair) for pair in arguments.items())
        return f'<{prefix}invoke name="{name}">\n{values}</{prefix}invoke>\n'

    return _each(write, begin=f"<{wrapper}>\n", end=f"</{wrapper}>")


def _deepseek_v3(inside):
    def write(name, arguments):
        return (
            f"<｜tool▁call▁begin｜>{inside.format(name, json.dumps(arguments))}<｜tool▁call▁end｜>"
        )

    return _each(write, begin="<｜tool▁calls▁begin｜>", end="<｜tool▁calls▁end｜>")


def _kimi(gap):
    def write(name, arguments):
        head = "<|tool_call_begin|>", f"functions.{name}:0", "<|tool_call_argument_begin|>"
        return gap.join([*head, json.dumps(arguments), "<|tool_call_end|>", ""])

    return _each(
        write, begin=f"<|tool_calls_section_begin|>{gap}", end="<|tool_calls_section_end|>"
    )


def _gemma(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_gemma(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_gemma, value))}]"
    return f'<|"|>{value}<|"|>' if isinstance(value, str) else json.dumps(value)


def _python(name, arguments):
    return f"{name}({', '.join(f'{key}={json.dumps(v)}' for key, v in arguments.items())})"


def _json_after(template):
    return _each(lambda name, arguments: template.format(name, json.dumps(arguments)))


FAMILIES = {
    "Hermes": _each(lambda *call: f"<tool_call>\n{_named(*call)}\n</tool_call>", "\n"),
    "Qwen3-Coder": _each(lambda *call: f"<tool_call>\n{_qwen_function(*call)}", "\n"),
    "Qwen3-Coder, no opener": _each(_qwen_function, "\n"),
    "GLM 4.5": _glm("\n"),
    "GLM 5": _glm(""),
    "DeepSeek V3": _deepseek_v3("function<｜tool▁sep｜>{}\n```json\n{}\n```"),
    "DeepSeek V3.1": _deepseek_v3("{}<｜tool▁sep｜>{}"),
    "DeepSeek V4": _invoke("｜DSML｜", "｜DSML｜tool_calls"),
    "DeepSeek V4.1": _invoke("｜DSML｜ ", "｜DSML｜ calls"),
    "DeepSeek, bars doubled": _invoke("｜｜DSML｜｜", "｜｜DSML｜｜tool_calls"),
    "DeepSeek, double bars": _invoke("‖DSML‖", "‖DSML‖function_calls"),
    "DeepSeek, ASCII": _invoke("|DSML|", "|DSML|tool_calls"),
    "MiniMax": _invoke("", "minimax:tool_call", typed=False),
    "Muse": _invoke("atem:", "atem:function_calls", typed=False),
    "Kimi": _kimi(""),
    "Kimi, spaced": _kimi(" "),
    "gpt-oss": _json_after(
        "<|start|>assistant<|channel|>commentary to=functions.{} <|constrain|>json<|message|>{}"
    ),
    "gpt-oss, its template": _json_after(
        "<|start|>assistant to=functions.{}<|channel|>commentary json<|message|>{}<|call|>"
    ),
    "Mistral": _json_after("[TOOL_CALLS]{}[ARGS]{}"),
    "early Mistral": _each(_named, ", ", "[TOOL_CALLS] [", "]"),
    "Gemma": _each(lambda name, given: f"<|tool_call>call:{name}{_gemma(given)}<tool_call|>"),
    "Llama": _each(lambda *call: _named(*call, "parameters"), "; ", "<|python_tag|>"),
    "Llama, tagged": _json_after("<function={}>{}</function>"),
    "LFM": _each(_python, ", ", "<|tool_call_start|>[", "]<|tool_call_end|>"),
    "Olmo": _each(_python, "\n", "<function_calls>", "</function_calls>"),
    "Inkling": _each(
        lambda name, given: (
            f"<|message_model|>{name}<|content_invoke_tool_json|>"
            f"{_named(name, given, 'args')}<|end_message|>"
        )
    ),
}
SYNTAXES = {"heredoc": heredoc, **FAMILIES}
