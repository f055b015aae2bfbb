"""Formulas: finding them in text, and LaTeX as MathML, which browsers typeset with no script."""

import html
import json
import re
import zlib
from base64 import b64encode
from functools import cache
from itertools import accumulate
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from nashcheck.claims.evidence import Formula

INLINE = re.compile(r"(?<![\\$])\$\$?(?![\s$])((?:\\.|[^\\$])+?)(?<!\s)\$\$?(?!\d)", re.DOTALL)
"""A formula in text: no space just inside its dollars, and no digit after. "$5 or $6" is none."""

REFUSED_BY_TEX = re.compile(
    r"""\\(?:def|newcommand|newenvironment|DeclareMathOperator|verb|href|tag)(?![a-zA-Z])
    | \\begin\s*\{(?!(?:aligned|gathered|cases|array|[pbBvV]?matrix|smallmatrix)\})
    | \\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\s*[\w{]
    | (?<!\\)\\[()\[\]] | \^\^ | [\0-\b\v\f]""",
    re.VERBOSE,
)
"""LaTeX that the converter accepts, but that would break or subvert report.tex."""

STYLED = {"′": "prime", "″": "prime", "log": "function", "ln": "function", "exp": "function"}
"""The CSS class of each symbol that a browser would set too small or too close."""

LETTER = re.compile("[A-Za-zΑ-ωϑϕϖϱϵ]")

BREAKS = r"(?= \\le | \+ |\\quad)"
FORMAL_BREAKS = r"(?= (?:[-+=<]|\\(?:le|cdot|Rightarrow|wedge|vee)) |\\,)"
"""Where a line may break in a paper's formula, and in a proof's, which is often longer."""

MOST_PLAIN_BYTES = 60_000
"""A page has this much of its proofs' MathML as it is. The rest is packed."""

TWO_PARTS = "mfrac", "mroot", "msub", "msup"


def split_formulas(text: str) -> list[tuple[str, str]]:
    r"""Pairs of plain text and the LaTeX that follows it, if any. \$ is a dollar sign."""
    parts = INLINE.split(text)
    plain = [part.replace(r"\$", "$") for part in parts[::2]]
    return list(zip(plain, [*parts[1::2], ""], strict=True))


@cache
def is_formula(latex: str) -> bool:
    """Whether the LaTeX is well-formed mathematics, with only known commands."""
    braces = re.findall(r"[{}]", re.sub(r"\\.", "", latex, flags=re.DOTALL))
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in braces)]
    if min(depths) < 0 or depths[-1] or REFUSED_BY_TEX.search(latex):
        return False
    root = _converted(latex)
    return root is not None and not any(map(_is_broken, root.iter()))


def prose(text: str) -> Markup:
    """Text as HTML: the formulas between dollars become MathML, and the rest is escaped."""
    return Markup("").join(escape(plain) + _formula(latex) for plain, latex in split_formulas(text))


def typeset(latex: str, breaks: str = BREAKS) -> Markup:
    """LaTeX as MathML, in several `math` elements so that a browser can break the line."""
    pieces = [""]
    for part in re.split(breaks, latex):
        if is_formula(pieces[-1]) and r"\begin" not in latex:
            pieces.append("{}" + part)
        else:
            pieces[-1] += part
    return Markup("").join(map(_formula, pieces if is_formula(latex) else [latex]))


class ProofFormulas:
    """The formulas of one page's proofs, whose MathML can run to megabytes.

    Past `MOST_PLAIN_BYTES` each stands as plain text, until the page's script unpacks its MathML.
    """

    def __init__(self) -> None:
        self._room = MOST_PLAIN_BYTES
        self._packed: dict[str, int] = {}

    def __call__(self, formula: Formula) -> Markup:
        """A formula as HTML. One that is too long to typeset stays text."""
        if not (formula.latex and is_formula(formula.latex)):
            return Markup("<code>{}</code>").format(formula.text)
        markup = typeset(formula.latex, FORMAL_BREAKS)
        self._room -= len(markup)
        if self._room >= 0:
            return markup
        number = self._packed.setdefault(markup, len(self._packed))
        return Markup('<code data-maths="{}">{}</code>').format(number, formula.text)

    def packed(self) -> str:
        """The list of the packed formulas so far: JSON, deflated, in Base64."""
        return b64encode(zlib.compress(json.dumps(list(self._packed)).encode(), 9)).decode()


@cache
def _formula(latex: str) -> Markup:
    """One `math` element, or the LaTeX as it was typed if it is not well formed."""
    root = _converted(latex) if is_formula(latex) else None
    if root is None:
        return Markup("<code>{}</code>").format(latex) if latex else Markup()
    # The library's own `convert` unescapes its output, which would let text become markup.
    root.attrib.clear()  # HTML needs no namespace
    for element in root.iter():
        element.text = element.text and html.unescape(element.text).replace("\\", "")
        for unsafe in ("href", "style"):
            element.attrib.pop(unsafe, None)
        if element.text in set("()[]{}|⟨⟩"):
            element.set("stretchy", "false")
        if element.text in ("|", "/"):  # TeX sets no space around these
            element.attrib |= {"lspace": "0", "rspace": "0"}
        if element.text in STYLED:
            element.set("class", STYLED[element.text])
        if _is_italic_letter(element):
            element.set("class", "letter")
        if element.tag == "msqrt":  # drawn by the style sheet, so that it stretches in any font
            element.tag = "mrow"
            element.set("class", "root")
    return Markup(tostring(root, encoding="unicode"))


def _is_italic_letter(element: Element) -> bool:
    """Whether it is a Latin or Greek letter that stands alone, with no style of its own."""
    return element.tag == "mi" and not element.attrib and bool(LETTER.fullmatch(element.text or ""))


def _is_broken(element: Element) -> bool:
    """Whether a MathML element holds an unknown command, or lacks one of its two parts."""
    unknown = re.search(r"\\(?![%&#_$])", element.text or "")
    return bool(unknown) or (element.tag in TWO_PARTS and len(element) != 2)


def _converted(latex: str) -> Element | None:
    try:
        return convert_to_element(_with_literal_signs(latex))
    except Exception:  # its errors share no base class, and a typo must not cost the report
        return None


def _with_literal_signs(latex: str) -> str:
    """The LaTeX with each % escaped, so that it is a per cent sign and starts no comment."""
    return re.sub(r"\\.|%", lambda found: r"\%" if found[0] == "%" else found[0], latex)
