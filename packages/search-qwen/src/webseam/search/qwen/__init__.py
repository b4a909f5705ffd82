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
    days_back,
    http_url,
    output_items,
    output_text,
    structure,
)

_OUTSIDE_CHINA = re.compile(
    r"//dashscope-(intl|us)\.|[/.]cn-hongkong\.|\.(?!cn-)[\w-]+\.maas\.aliyuncs\.com"
)
_FRESHNESS_DAYS = (7, 30, 180, 365)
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
    """Uses the native API in China, and elsewhere the Responses surface of the newer models."""

    id = "qwen"
    key_variable = "DASHSCOPE_API_KEY"
    search_filters = ("published_after",)
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://dashscope.aliyuncs.com", converter=http_url)
    surface: Literal["native", "responses"] = attrs.field()
    model: str | None = None

    @surface.default
    def _surface_of_the_host(self) -> str:
        # Outside China the native surface searches only when it streams.
        return "responses" if self._is_abroad else "native"

    @property
    def _is_abroad(self) -> bool:
        return bool(_OUTSIDE_CHINA.search(self.base_url))

    @property
    def _native_model(self) -> str:
        return self.model or ("qwen3-max" if self._is_abroad else "qwen-plus")

    @property
    def _takes_filters(self) -> bool:
        is_native_in_china = self.surface == "native" and not self._is_abroad
        return is_native_in_china and self._native_model.startswith(_FILTERING_MODELS)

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
        parameters = {
            "result_format": "message",
            "enable_search": True,
            "search_options": self._search_options(request),
        }
        messages = [{"role": "user", "content": request.query}]
        return {
            "model": self._native_model,
            "input": {"messages": messages},
            "parameters": parameters,
        }

    def _search_options(self, request: WebSearchRequest) -> Json:
        if self._is_abroad:  # Only this strategy is offered there, and it honours no other option.
            return {"enable_source": True, "search_strategy": "agent"}
        options: Json = {"enable_source": True, "search_strategy": "turbo", "forced_search": True}
        if self._takes_filters and 0 < len(request.allowed_domains) <= 25:
            options["assigned_site_list"] = request.allowed_domains
        if self._takes_filters and (days := _freshness(request)):
            options["freshness"] = days
        return options

    def unapplied(self, request: WebSearchRequest) -> tuple[str, ...]:
        # The sources have no dates, so nothing can narrow a window that is wider than was asked.
        is_exact = self._takes_filters and days_back(request) in _FRESHNESS_DAYS
        return () if is_exact else ("published_after",)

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
        said = reply.text_at("message") or reply.text_at("error", "message")
        if reply.status == 400 and "url error" in said:
            return WebError(
                "This Qwen model is multimodal, and cannot search on the native surface. Set "
                "WEBSEAM_QWEN_SURFACE=responses, or WEBSEAM_QWEN_MODEL to a text model."
            )
        if reply.status == 400 and "non-streaming" in said.lower():
            return WebError(
                "This Qwen host or model searches on the native surface only when it streams. Set "
                "WEBSEAM_QWEN_SURFACE=responses."
            )
        if code and reply.status == 200:
            return _CODES.get(code, "WEB_PROVIDER_ERROR")
        return _CODES.get(code) or super().classify(reply)


def _freshness(request: WebSearchRequest) -> int | None:
    if (needed := days_back(request)) is None:
        return None
    return next((days for days in _FRESHNESS_DAYS if days >= needed), None)


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [QwenSearch]
