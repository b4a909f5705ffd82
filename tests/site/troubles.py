"""Sites with texts of several kinds, and the troubles that may befall them."""

import random
import uuid
from functools import cache
from urllib.parse import quote

from tests.site.pages import page
from tests.support.servers import redirect

_VOCABULARY = """
wheel weir sluice gate flour grain stone hopper shaft gear river bank pond race miller sack oak
iron tooth pin spring flood frost barley wheat rye sieve chute loft hoist beam cart bread turns
lifts holds grinds feeds drives stops slowly daily under over before after with the a
"""
WORDS = _VOCABULARY.split()
HAN = (
    "水车磨坊河流石头麦子面粉齿轮木铁春天洪霜筛仓库梁马"
    "路面包转动提升停止慢快每日上下前后山田村桥船鱼米茶"
)


@cache
def prose(seed, count=50):
    return " ".join(random.Random(seed).choices(WORDS, k=count)).capitalize() + "."


@cache
def chinese(seed):
    return "".join(random.Random(seed).choices(HAN, k=90)) + "。"


@cache
def catalogue(seed):
    """Pages that differ in little but their numbers."""
    chance = random.Random(seed)
    return (
        f"This part is made of {chance.choice(['oak', 'iron'])}, and weighs {chance.randrange(999)}"
        f" kg. It costs {chance.randrange(9_999)} pounds. We send it within a week, and take it "
        "back within a month. Ask the miller before you order."
    )


def name_of(path):
    return "Part " + (path.strip("/").replace("/", "") or "list")


def layout(folders, size):
    """The links of each page, by its path: a start, a hub for each folder, and its pages."""
    links = {"/": [f"/{folder}/" for folder in folders]}
    for folder in folders:
        links[f"/{folder}/"] = [f"/{folder}/{number}" for number in range(size)]
        links |= {path: [] for path in links[f"/{folder}/"]}
    return links


def routes_of(links, write=prose, edition=1):
    return {
        path: page(name_of(path), *below, body=f"<p>{write(f'{path} {edition}')}</p>")
        for path, below in links.items()
    }


def saying(words, *links, title="Notice"):
    """A route that answers with a notice. Its texts may have `{path}`, `{name}` and `{id}`."""

    def route(handler):
        path = handler.heard.path
        facts = {"path": path, "name": name_of(path), "id": uuid.uuid4(), "next": quote(path, "")}
        menu = [link.format(**facts) for link in links]
        page(title.format(**facts), *menu, body=f"<p>{words.format(**facts)}</p>")(handler)

    return route


def to_login(handler):
    redirect(f"/login?next={quote(handler.heard.path, '')}")(handler)


LOGIN = {"/login": saying("Give your name and your password to go on.", title="Sign in")}
LONG = " ".join(prose(f"notice {number}") for number in range(7))
IN_CHINESE = "系统正在维护，请稍后再访问 {path}。请求编号：{id}"
NOTICES = {
    "a login that has the path":  to_login,
    "a login":                    redirect("/login"),
    "a link to a login":          saying("You must sign in", "/login?next={path}"),
    "an id":                      saying("Back soon. Request id {id}"),
    "a long notice":              saying(LONG),
    "a long one with the menu":   saying(LONG + " {id}", "/", "/a/", "/b/", "/a/1"),
    "an echo":                    saying("Sorry, {path} was not found"),
    "an echo in the title":       saying("Please come back later.", title="No {path} here"),
    "the page's own title":       saying("Only members may read this page.", title="{name}"),
    "Chinese":                    saying(IN_CHINESE, title="维护中"),
    "nothing but a title":        page("Mill", body=" "),
}  # fmt: skip
