from webseam_acme import Acme

from webseam.web.testing import check_fetch_provider, check_search_provider


def test_acme_keeps_the_rules():
    one_hit = {"hits": [{"link": "https://acme.example/leave"}]}
    check_search_provider(Acme, sparse=one_hit, empty={"hits": []})
    check_fetch_provider(Acme, page="<p>Leave is 30 days a year.</p>", empty="")
