"""chart.py FIGURES.json: draws the ratios that `compare.py --json` wrote, as SVG on a log scale."""

import json
import math
import sys
from pathlib import Path

# In pixels: the left edge of the bars, the width of a factor of ten, and the height of a row.
LEFT, DECADE, ROW = 210, 150, 22


def main():
    figures = json.loads(Path(sys.argv[1]).read_text())
    height = ROW * len(figures) + 34
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" width="720" '
        'font-family="sans-serif" font-size="12" fill="#222">'
        '<rect width="100%" height="100%" fill="#fff"/>'
    )
    for power in range(4):
        x = LEFT + DECADE * power
        print(f'<path d="M{x} 4V{height - 22}" stroke="#ddd"/>')
        print(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{10**power}×</text>')
    for row, (name, figure) in enumerate(figures.items()):
        y, width = 8 + ROW * row, DECADE * math.log10(max(figure["lead"], 1))
        label = name.partition(",")[0].replace(" ms/", " per ")
        print(f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{label}</text>')
        print(f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="15" fill="#3b76d6"/>')
        print(f'<text x="{LEFT + width + 5:.0f}" y="{y + 12}">{figure["lead"]:.3g}×</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
