"""Search through GLM's web search API, at Z.ai or, in China, at Zhipu."""

import math

import attrs

from webseam.web import WebError, WebSearchRequest, WebSearchResult, WebSearchSource, hookimpl
from webseam.web.http import HttpCall, HttpReply, HttpSearch, Json, http_url, recency, structure

_NOTHING_FOUND = "1703"
_BAD_KEY = ("401", "1000", "1001")
_BUSY = ("1302", "1303", "1305", "1312", "1701")
# These come as 429 too, and waiting a moment mends none of them.
_LASTING = {
    ("1110", "1111", "1112", "1121"): (
        "WEB_PROVIDER_AUTH",
        "is inactive, unknown or locked. Contact the vendor",
    ),
    ("1313",): (
        "WEB_PROVIDER_AUTH",
        "is restricted under the fair-use policy. Appeal to the vendor",
    ),
    ("1113",): ("WEB_PROVIDER_NO_CREDIT", "has no credit left. Top it up or change provider"),
    ("1309", "1311"): (
        "WEB_PROVIDER_NO_CREDIT",
        "has a plan that has expired or lacks web search. Renew it, or top up the balance",
    ),
    ("1304", "1308", "1310"): (
        "WEB_PROVIDER_NO_CREDIT",
        "has reached its cap for the day or period. Wait until it resets, or change provider",
    ),
}


@attrs.frozen
class _Hit:
    link: str = ""
    title: str | None = None
    content: str | None = None
    publish_date: Json = None


@attrs.frozen
class _Reply:
    search_result: list[_Hit] = attrs.Factory(list)


@attrs.frozen(kw_only=True)
class GlmSearch(HttpSearch):
    id = "glm"
    key_variable = ("ZAI_API_KEY", "ZHIPUAI_API_KEY", "ZHIPU_API_KEY")
    search_filters = ("published_after",)
    api_key: str = attrs.field(repr=False)
    base_url: str = attrs.field(default="https://api.z.ai/api/paas/v4", converter=http_url)
    engine: str | None = None

    def build(self, request: WebSearchRequest) -> HttpCall:
        # In China, Zhipu's own engines have returned results without links; Sogou gives them.
        in_china = "bigmodel.cn" in self.base_url
        engine = self.engine or ("search_pro_sogou" if in_china else "search-prime")
        body = {"search_engine": engine, "search_query": request.query, "search_intent": False}
        count = min(request.max_results or 10, 50)
        if engine != "search_pro_quark":  # It takes no count, and Sogou only whole tens.
            body["count"] = math.ceil(count / 10) * 10 if engine == "search_pro_sogou" else count
        if len(request.allowed_domains) == 1:
            body["search_domain_filter"] = request.allowed_domains[0]
        if window := recency(request):
            body["search_recency_filter"] = f"one{window.title()}"
        headers = {"authorization": f"Bearer {self.api_key}"}
        return HttpCall("POST", f"{self.base_url}/web_search", json=body, headers=headers)

    def unapplied(self, request: WebSearchRequest) -> tuple[str, ...]:
        return () if recency(request) else ("published_after",)

    def parse(self, body: Json) -> WebSearchResult:
        hits = structure(body, _Reply).search_result
        if hits and not any(hit.link for hit in hits):
            raise WebError(
                "GLM's engine returned results without links, which cannot be cited. "
                "In China, set WEBSEAM_GLM_ENGINE to search_pro_sogou or search_pro_quark."
            )
        sources = (
            WebSearchSource(
                url=hit.link, title=hit.title, snippet=hit.content, published_at=hit.publish_date
            )
            for hit in hits
        )
        return WebSearchResult(sources=tuple(sources))

    def classify(self, reply: HttpReply) -> str | WebError | None:
        code = reply.text_at("error", "code") or reply.text_at("code")
        for codes, (our_code, cause) in _LASTING.items():
            if code in codes:
                return WebError(f"The glm account {cause} (GLM's code {code}).", our_code)
        if code in _BAD_KEY or reply.status == 401:
            return WebError(
                "glm refused the key. Check ZAI_API_KEY. A key from China works only with "
                "WEBSEAM_GLM_BASE_URL=https://open.bigmodel.cn/api/paas/v4.",
                "WEB_PROVIDER_AUTH",
            )
        if code == _NOTHING_FOUND:
            return None
        if code in _BUSY:
            return "WEB_PROVIDER_RATE_LIMITED"
        if reply.text_at("success") == "False":
            return "WEB_PROVIDER_ERROR"
        return super().classify(reply)


@hookimpl
def webseam_search_providers() -> list[type[HttpSearch]]:
    return [GlmSearch]
