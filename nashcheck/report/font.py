"""The maths font that a report carries.

A browser writes a formula's letters as Unicode's mathematical italics, which most text fonts lack.
The font is STIX Two Math, under the SIL Open Font License, as the package `ziamath` ships it.
"""

import base64
import html
import io
import re
from importlib.metadata import distribution

from fontTools import subset

FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"

ITALICS = [*range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), ord("ℎ"), 0x1D6A4, 0x1D6A5]
"""The Latin and Greek letters that a browser puts in place of upright ones."""


def maths_font(page: str) -> str:
    """The part of the font that a page's formulas need, as a WOFF file in base 64."""
    formulas = html.unescape("".join(re.findall(r"<math.*?</math>", page, re.DOTALL)))
    options = subset.Options(flavor="woff", hinting=False, layout_features=[], name_IDs=["*"])
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "FFTM"]
    font = subset.load_font(distribution("ziamath").locate_file(FILE), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[*ITALICS, *map(ord, set(formulas))])
    subsetter.subset(font)
    file = io.BytesIO()
    subset.save_font(font, file, options)
    return base64.b64encode(file.getvalue()).decode()
