"""Search through Qwen on Alibaba Model Studio, where a model searches and writes an answer."""

import re
from typing import Literal

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import (
    HttpCall,
    HttpReply,
    HttpSearch,
    Json,
    http_url,
    output_items,
    output_text,
    structure,
)

__all__ = ["QwenSearch"]

_INTERNATIONAL = re.compile(r"//dashscope-(intl|us)\.|\.(?!cn-)[\w-]+\.maas\.aliyuncs\.com")
_FILTERING_MODELS = ("qwen-plus", "qwen-flash", "qwen3-max")
_CODES = {"Arrearage": "WEB_PROVIDER_NO_CREDIT", "Throttling": "WEB_PROVIDER_RATE_LIMITED"}
_CODING_PLAN = (
    "The key is a Coding Plan key (sk-sp-…), and that plan has no web search. Set "
    "DASHSCOPE_API_KEY, or WEBSEAM_QWEN_API_KEY, to an ordinary Model Studio key (sk-…), "
    "which is billed apart."
)


@attrs.frozen
class _Hit:
    url: str = ""
    title: str | None = None


@attrs.frozen(kw_only=True)
class QwenSearch(HttpSearch):
    """Uses the native API, or with `surface = "responses"` the one for newer models."""

    id = "qwen"
    key_variable = "DASHSCOPE_API_KEY"
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://dashscope.aliyuncs.com", converter=http_url)
    surface: Literal["native", "responses"] = "native"
    model: str | None = None

    @property
    def setup(self) -> str | None:
        return _CODING_PLAN if self.api_key.startswith("sk-sp-") else None

    def available(self) -> bool:
        return bool(self.api_key) and not self.setup

    def build(self, request: WebSearchRequest) -> HttpCall:
        if self.setup:
            raise WebError(self.setup, "WEB_PROVIDER_AUTH")
        if self.surface == "native":
            path, body = "/api/v1/services/aigc/text-generation/generation", self._native(request)
        else:
            path = "/compatible-mode/v1/responses"
            body = {"model": self.model or "qwen3.8-max", "input": request.query, "store": False}
            body["tools"] = [{"type": "web_search"}]
        # People reuse the base URL of their chat client.
        host = re.sub("/(compatible-mode|api)/v1$", "", self.base_url)
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", host + path, json=body, headers=headers)

    def _native(self, request: WebSearchRequest) -> Json:
        # Outside China only the agent strategy is offered, and it honours no other option.
        abroad = _INTERNATIONAL.search(self.base_url)
        model = self.model or ("qwen3-max" if abroad else "qwen-plus")
        options: Json = {"enable_source": True, "search_strategy": "agent" if abroad else "turbo"}
        if not abroad:
            options["forced_search"] = True
            if model.startswith(_FILTERING_MODELS) and 0 < len(request.allowed_domains) <= 25:
                options["assigned_site_list"] = request.allowed_domains
        parameters = {"result_format": "message", "enable_search": True, "search_options": options}
        messages = [{"role": "user", "content": request.query}]
        return {"model": model, "input": {"messages": messages}, "parameters": parameters}

    def parse(self, body: Json) -> WebSearchResult:
        if self.surface == "native":
            hits = (body["output"].get("search_info") or {}).get("search_results") or []
            answer = body["output"]["choices"][0]["message"].get("content") if hits else None
        else:
            actions = (call.get("action", {}) for call in output_items(body, "web_search_call"))
            hits = [hit for action in actions for hit in action.get("sources", [])]
            answer = output_text(body)
        found = [hit for hit in structure(hits, list[_Hit]) if hit.url]
        sources = tuple(WebSearchSource(url=hit.url, title=hit.title) for hit in found)
        # With nothing found the model answers from memory, which is no search result.
        return WebSearchResult(content=answer if sources else None, sources=sources)

    def classify(self, reply: HttpReply) -> str | WebError | None:
        code = (reply.text_at("code") or reply.text_at("error", "code")).partition(".")[0]
        if code == "InvalidApiKey" or reply.status == 401:
            return WebError(
                "qwen refused the key. Check DASHSCOPE_API_KEY. A key works only in its own "
                "region, so set WEBSEAM_QWEN_BASE_URL to that region's host.",
                "WEB_PROVIDER_AUTH",
            )
        if reply.status == 400 and "url error" in reply.text_at("message"):
            return WebError(
                "This Qwen model is multimodal, and cannot search on the native surface. Set "
                "WEBSEAM_QWEN_SURFACE=responses, or WEBSEAM_QWEN_MODEL to a text model."
            )
        if code and reply.status == 200:
            return _CODES.get(code, "WEB_PROVIDER_ERROR")
        return _CODES.get(code) or super().classify(reply)


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [QwenSearch]
