"""LaTeX as MathML, which browsers typeset with no script and no download."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup


def typeset(latex: str) -> Markup:
    """The formula in pieces, since a browser breaks a line only between `math` elements."""
    pieces = [""]
    for part in re.split(r"(?= \\le | \+ |\\quad)", latex):
        inside_group = pieces[-1].count("{") > pieces[-1].count("}") or r"\left" in pieces[-1]
        if inside_group or not pieces[-1]:
            pieces[-1] += part
        else:
            pieces.append("{}" + part)
    return Markup("").join(map(_formula, pieces))


def _formula(latex: str) -> Markup:
    try:
        root = convert_to_element(latex)
    except Exception:  # its errors share no base class, and a typo must not cost the report
        return Markup("<code>{}</code>").format(latex)
    # The library's own `convert` unescapes its output, which would let text become markup.
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        for unsafe in ("href", "style"):
            element.attrib.pop(unsafe, None)
        if element.text in set("()[]{}|⟨⟩"):
            element.set("stretchy", "false")
    return Markup(tostring(root, encoding="unicode"))
