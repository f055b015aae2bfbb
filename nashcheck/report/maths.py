"""LaTeX as MathML, which browsers typeset with no script and no download."""

import html
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup


def typeset(latex: str) -> Markup:
    """One formula for each part between `\\quad`s, so that a long line can break."""
    return Markup(" ").join(_formula(part) for part in latex.split(r"\quad") if part.strip())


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
