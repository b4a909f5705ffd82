"""Read bylines in Chinese, Japanese and Korean, where no capital shows what is a name.

Such a line is a row of *credits*, each a role with its names: 作者：张三 责任编辑：李四.
"""

import re

from webseam.extract._patterns import lazy_pattern

_HAN = "\u3400-\u9fff々"
_WRITERS = "作者|记者|記者|撰文|撰稿人?|执笔|著者|筆者|執筆者?|ライター|글쓴이|작성자"
# Editors, photographers and sources wrote nothing, and the rest are no people.
_OTHER_ROLE = lazy_pattern(
    r"(?:[责責]任|值班|本文|文章|信息|稿件|发布|更新)?"
    r"(?:[编編][辑輯集]者?|[责責][编編]|选稿|审核|校对|监制|[来來]源|摄影?|攝影|撮影|写真|时间|日期"
    r"|浏览|阅读|点击|편집|사진|출처|입력|수정)\w{0,2}\s*[:：/／]|(?:责任编辑|責任編輯|责编)\s"
)
_AFTER_COLON = lazy_pattern(
    rf"(?:{_WRITERS}|(?<![{_HAN}])(?:[图圖]?文|글))\s*[:：/／｜丨=＝]\s*([^\d:：|｜/／()（）【】\[\]，。]*)"
)
_NAMES = rf"[{_HAN}]{{1,4}}(?:[ 、][{_HAN}]{{1,4}}){{0,7}}?(?<![摄攝图圖])"
# 本报记者 张三, （记者张三） or 記者張三／台北報導. Otherwise the word opens a sentence.
_REPORTERS = lazy_pattern(
    rf"[记記]者(?: |(?=[{_HAN}、]{{2,15}}(?:[）)】]|[／/]\w{{2,4}}報導)))({_NAMES})"
    r"(?= ?(?:报道|報導|文/|通讯员|实习生|[）)】|｜\d]|[／/](?! ?[摄攝图圖])|$))"
)
_KOREAN_REPORTERS = lazy_pattern(
    r"(?<!\w)(?!사진|취재|담당|전문|시민|\w\w 기자 (?!입력)[가-힣])([가-힣]{2,4}) "
    r"(?:\w{2,4})?(?:기자|특파원)(?!\w| [가-힣]{2,}[.다])"
)
_INTERVIEW = lazy_pattern(r"[记記]者[:：].*[？?。]")
_CHINESE_ROLE = lazy_pattern("作者|记者|撰|执|图?文 ?[/：]")
_BETWEEN_NAMES = lazy_pattern(r"\s*[、,;；]\s*")


def credited_writers(line: str, *, is_japanese: bool = False) -> list[str]:
    """The names that a line gives as those of its writers."""
    if line.isascii() or _INTERVIEW.match(line):
        return []
    for credits in _OTHER_ROLE.split(line):
        if found := _AFTER_COLON.search(credits) or _REPORTERS.search(credits):
            # A space parts Chinese names, and joins the two parts of a Japanese one.
            is_chinese = not is_japanese and _CHINESE_ROLE.match(found[0])
            parts = _BETWEEN_NAMES.split(found[1].strip())
            names = [name for part in parts for name in (_apart(part) if is_chinese else [part])]
            if names := [name for name in names if not name.endswith(("记者", "記者"))]:
                return names
    return list(dict.fromkeys(_KOREAN_REPORTERS.findall(line)))


def before_other_roles(field: str) -> str:
    """A field up to its first credit that is not a writer's."""
    return field if field.isascii() else _OTHER_ROLE.split(field, maxsplit=1)[0]


def _apart(names: str) -> list[str]:
    """Chinese names that spaces part. A name of two characters may have one inside, as padding."""
    if not re.fullmatch(rf"[{_HAN} ]+", names):
        return [names]
    return re.sub(r"(?<!\S)(\S) (\S)(?!\S)", r"\1\2", names).split()
