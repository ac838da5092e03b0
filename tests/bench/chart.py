"""Bar charts of rates, as SVG."""

from html import escape

from report import Samples, figure

WIDTH = 760
ROW_HEIGHT = 24
BARS_LEFT = 260
LONGEST_BAR = 420


def row(top: int, name: str, samples: Samples, scale: float, colour: str) -> str:
    """The bar is the median, and the line over it the spread."""
    least = BARS_LEFT + scale * min(samples.values)
    most = BARS_LEFT + scale * max(samples.values)
    return (
        f'<g transform="translate(0 {top})">'
        f'<text x="{BARS_LEFT - 8}" y="14" text-anchor="end">{escape(name)}</text>'
        f'<rect x="{BARS_LEFT}" width="{scale * samples.median:.0f}" height="18" fill="{colour}"/>'
        f'<path d="M{least:.0f} 9H{most:.0f}" stroke="#222"/>'
        f'<text x="{most + 6:.0f}" y="14">{figure(samples.median)}</text></g>'
    )


def draw(charts: dict[str, dict[str, Samples]], highlighted: str) -> str:
    parts = []
    top = ROW_HEIGHT
    for title, results in charts.items():
        heading = f"{escape(title)}: messages a second"
        parts.append(f'<text x="12" y="{top}" font-weight="bold">{heading}</text>')
        top += ROW_HEIGHT // 2
        scale = LONGEST_BAR / max(max(samples.values) for samples in results.values())
        for name, samples in sorted(results.items(), key=lambda item: -item[1].median):
            colour = "#2f7de1" if name == highlighted else "#c3c8cf"
            parts.append(row(top, name, samples, scale, colour))
            top += ROW_HEIGHT
        top += ROW_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top - ROW_HEIGHT // 2}"'
        ' font-family="sans-serif" font-size="13" fill="#222">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
