"""Read dates as pages write them, for machines and for people, into ISO 8601."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

import attrs

from webseam.extract._patterns import lazy_pattern

# Sites that have no date to give often give the year 1 or 1970.
YEARS = range(1971, 2100)
LAST_YEAR_OF_TWO_DIGITS = 40

# A row for each month. The first three or four letters of a name stand for it too.
_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari stycznia ledna января січня ocak "
    "tammikuuta ianuarie ιανουαρίου يناير",
    "february februar feber février fevrier febrero fevereiro febbraio februari lutego února "
    "февраля лютого şubat helmikuuta februarie φεβρουαρίου فبراير",
    "march märz maerz mrz mars marzo março maart mrt marts maret marca března марта березня mart "
    "maaliskuuta martie μαρτίου مارس",
    "april avril abril aprile kwietnia dubna апреля квітня nisan huhtikuuta aprilie απριλίου "
    "أبريل إبريل ابريل",
    "may mai mayo maio maggio mei maj maja května мая май травня mayıs toukokuuta μαΐου μαίου مايو",
    "june juni juin junio junho giugno czerwca června июня червня haziran kesäkuuta iunie ιουνίου "
    "يونيو",
    "july juli juillet julio julho luglio lipca července июля липня temmuz heinäkuuta iulie "
    "ιουλίου يوليو",
    "august août aout agosto augustus augusti agustus sierpnia srpna августа серпня ağustos "
    "elokuuta αυγούστου أغسطس",
    "september septembre septiembre setembro settembre września září сентября вересня eylül "
    "syyskuuta septembrie σεπτεμβρίου سبتمبر",
    "october oktober octobre octubre outubro ottobre października října октября жовтня ekim "
    "lokakuuta octombrie οκτωβρίου أكتوبر",
    "november novembre noviembre novembro listopada listopadu ноября листопада kasım marraskuuta "
    "noiembrie νοεμβρίου نوفمبر",
    "december dezember décembre decembre diciembre dezembro dicembre desember grudnia prosince "
    "декабря грудня aralık joulukuuta decembrie δεκεμβρίου ديسمبر",
)
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_WORD = r"(?P<month>[^\W\d_]{3,12})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[º°.])?"
_START = r"(?<![\d.,/:-])"
_FORMS = [
    lazy_pattern(form)
    for form in (
        rf"{_START}{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_DAY}[ /-]?(?:de |of )?{_WORD}\.?,?[ /-]?(?:de |del )?{_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?) [Tt]háng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        rf"\b{_WORD}\.? ?{_DAY}(?:, ?| ){_YEAR}",
        rf"{_START}(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_START}(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?![.\w])",
        rf"{_START}(?P<either>\d\d?)[/-](?P<other>\d\d?)[/-]{_YEAR}",
        rf"{_START}(?P<either>\d\d?)/(?P<other>\d\d?)/(?P<year>\d\d)(?![/\w])",
    )
]
# Each with the year before its first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_NUMERAL = r"[\d〇○零元一二三四五六七八九十]"
_IN_CHARACTERS = lazy_pattern(
    rf"(?P<era>{'|'.join(_ERAS)})? ?(?P<year>{_NUMERAL}{{1,4}}) ?年 ?"
    rf"(?P<month>{_NUMERAL}{{1,2}}) ?月 ?(?P<day>{_NUMERAL}{{1,3}}) ?日"
)
_CHARACTER_DIGITS = str.maketrans("〇○零元一二三四五六七八九", "0001123456789")
_OTHER_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩０１２３４５６７８９،", "01234567890123456789,")
_DATE_DIGITS = lazy_pattern(r"19\d\d|20\d\d|\.\d\d\.\d\d|/\d\d?/\d\d")
_TWO_NUMBERS = lazy_pattern(r"\d\D{1,25}\d")  # As far apart as a month's name can set them.
_WITH_TIME = lazy_pattern(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_COMPACT = lazy_pattern(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}Z?)?")
_SECONDS_SINCE_1970 = lazy_pattern(r"(1\d{9})(?:\d{3})?")
_IN_ADDRESS = lazy_pattern(
    r"(?<=[/_-])(?P<year>(?:19|20)\d\d)(?P<sign>[/_-]?)(?P<month>\d\d|(?<=/)\d|[a-z]{3}(?=/))"
    r"(?P=sign)(?P<day>\d\d|(?<=/)\d(?=/))(?=[/_.-]|$)"
)


@attrs.frozen
class WrittenDate:
    """A date, and where it stands in a text."""

    iso: str
    start: int
    end: int


def stated_date(text: str, language: str | None = None) -> str | None:
    """The ISO form of a field that holds a date. A time is kept if it comes in ISO 8601."""
    text = text.strip()
    if _WITH_TIME.match(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment.isoformat(timespec="seconds") if moment.year in YEARS else None
    if compact := _COMPACT.fullmatch(text):
        return _iso(*map(int, compact.groups()))
    if seconds := _SECONDS_SINCE_1970.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    # The C library and JavaScript put a time between the day and the year.
    text = re.sub(r" \d\d:\d\d:\d\d (?:[A-Z]{3,4} )?(?=\d{4}$)", " ", text)
    return next((found.iso for found in dates_in(text, language)), None)


@lru_cache(maxsize=64)  # Several rules read each line by the headline.
def dates_in(text: str, language: str | None) -> tuple[WrittenDate, ...]:
    """The whole dates in a line, in order. The page's language settles ones such as 01/02/2026."""
    if not may_hold_date(text):
        return ()
    dates = {found.start: found for found in _dates_in(text, language)}
    return tuple(dates[start] for start in sorted(dates))


def may_hold_date(text: str) -> bool:
    """Whether a line has the digits for a date. This quickly rules out most lines."""
    has_year = _DATE_DIGITS.search(text) or "٢٠" in text
    return bool(has_year and _TWO_NUMBERS.search(text)) or "月" in text


def date_in_address(path: str) -> str | None:
    found = _IN_ADDRESS.search(path)
    return _iso(int(found["year"]), _month(found["month"]), int(found["day"])) if found else None


def month_in_address(path: str) -> str | None:
    """The start of an ISO date, for a path such as `/2026/05/rye`."""
    found = re.search(r"/((?:19|20)\d\d)/(\d\d)/", path)
    return f"{found[1]}-{found[2]}" if found else None


def _dates_in(text: str, language: str | None) -> Iterator[WrittenDate]:
    if not text.isascii():
        text = text.translate(_OTHER_DIGITS)
        for found in _IN_CHARACTERS.finditer(text):
            year, month, day = map(_number, found.group("year", "month", "day"))
            if iso := _iso(_ERAS.get(found["era"], 0) + year, month, day):
                yield WrittenDate(iso, found.start("era" if found["era"] else "year"), found.end())
    for form in _FORMS:
        for found in form.finditer(text):
            if "either" in form.groupindex:
                month, day = _month_and_day(int(found["either"]), int(found["other"]), language)
            else:
                month, day = _month(found["month"]), int(found["day"])
            year = int(found["year"])
            if iso := _iso(2000 + year if year <= LAST_YEAR_OF_TWO_DIGITS else year, month, day):
                yield WrittenDate(iso, found.start(), found.end())


def _number(written: str) -> int:
    """A number in digits or in characters, such as 二〇二六 or 二十一."""
    tens, ten, units = written.translate(_CHARACTER_DIGITS).partition("十")
    if "十" in units:
        return 0
    return 10 * int(tens or 1) + int(units or 0) if ten else int(tens)


def _month_and_day(first: int, second: int, language: str | None) -> tuple[int, int]:
    """Two numbers as a month and a day, or as zeros if there is no telling which is which."""
    if first > 12 or second > 12 or first == second:
        return min(first, second), max(first, second)
    if language is None:
        return 0, 0
    return (first, second) if language in ("en", "en-US") else (second, first)


def _month(written: str) -> int:
    return int(written) if written.isdecimal() else _MONTHS.get(written.lower(), 0)


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if year in YEARS else None
    except ValueError:
        return None


def _months_by_name() -> dict[str, int]:
    months: dict[str, int] = {}
    for month, names in enumerate(_MONTH_NAMES, start=1):
        for name in names.split():
            for abbreviation in (name[:3], name[:4]):
                # The first rows win, so "mar" is March although Finnish November begins so too.
                months.setdefault(abbreviation, month)
            months[name] = month
    return months


_MONTHS = _months_by_name()
