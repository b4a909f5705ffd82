"""Draw accuracy against speed, as a small SVG."""

import math

OURS, PEERS, GRID = "#0b6bcb", "#6b7280", "#e5e7eb"
WIDTH, HEIGHT = 640, 380
LEFT, RIGHT, TOP, BOTTOM = 64, 620, 44, 310
LEAST_F1, MOST_F1 = 0.75, 0.95
SPEED_STEP = 50


def draw(points, page_count, path):
    """`points` gives each tool's milliseconds a page and F1."""
    fastest = max(1000 / milliseconds for milliseconds, _ in points.values())
    top_speed = SPEED_STEP * math.ceil(1.25 * fastest / SPEED_STEP)

    def x(speed):
        return round(LEFT + (RIGHT - LEFT) * speed / top_speed)

    def y(f1):
        return round(BOTTOM - (BOTTOM - TOP) * (f1 - LEAST_F1) / (MOST_F1 - LEAST_F1))

    credit = f"{page_count:,} pages of WCXB (Murrough Foley, CC BY 4.0)"
    shapes = [
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        _text(LEFT, 26, "Main content extraction: word F1 against speed", "start", "#111", 16),
        _text(WIDTH // 2, 348, "Pages per second of CPU"),
        _text(WIDTH // 2, 370, f"{credit}; webseam cross-validated by site", size=11),
    ]
    for speed in range(0, top_speed + 1, SPEED_STEP):
        shapes += [_line(f"M{x(speed)} {TOP}V{BOTTOM}"), _text(x(speed), BOTTOM + 18, speed)]
    for percent in range(round(100 * LEAST_F1), round(100 * MOST_F1) + 1, 5):
        level = y(percent / 100)
        shapes += [
            _line(f"M{LEFT} {level}H{RIGHT}"),
            _text(LEFT - 8, level + 4, f"0.{percent}", "end"),
        ]
    for name, (milliseconds, f1) in points.items():
        across, down = x(1000 / milliseconds), y(f1)
        colour = OURS if name == "webseam" else PEERS
        shapes += [
            f'<circle cx="{across}" cy="{down}" r="6" fill="{colour}"/>',
            _text(across + 12, down - 3, name, "start", colour),
            _text(across + 12, down + 13, f"{f1:.3f}, {milliseconds:.1f} ms", "start", colour),
        ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" font-family="sans-serif">'  # noqa: E501
    path.write_text("\n".join([opening, *shapes, "</svg>\n"]), encoding="utf-8")


def _line(course):
    return f'<path d="{course}" stroke="{GRID}"/>'


def _text(x, y, text, anchor="middle", colour=PEERS, size=13):
    style = f'text-anchor="{anchor}" fill="{colour}" font-size="{size}"'
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'
