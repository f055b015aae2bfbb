"""A user's text and formulas as LaTeX in plain ASCII, which needs only amsmath and amssymb."""

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from nashcheck.report.maths import is_formula, split_formulas

NEEDS_PACKAGES = re.compile("[\\u0149\\u0180-\\u02af\\u0390\\u03d2\\u0400-\\u052f⅓-⅞♩-♯𝒶-𝓏]")
"""Phonetic, Cyrillic and other characters whose entries in the library's table do not compile."""

SPELLINGS: dict[str, str] = {
    chr(code): latex
    for code, latex in get_builtin_uni2latex_dict().items()
    if not NEEDS_PACKAGES.match(chr(code))
} | {"|": r"\textbar", '"': r"\textquotedbl", "√": r"\ensuremath{\surd}", "′": r"\ensuremath{'}"}

ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "grave",
    "\N{COMBINING ACUTE ACCENT}": "acute",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "hat",
    "\N{COMBINING TILDE}": "tilde",
    "\N{COMBINING MACRON}": "bar",
    "\N{COMBINING OVERLINE}": "overline",
    "\N{COMBINING DOT ABOVE}": "dot",
    "\N{COMBINING DIAERESIS}": "ddot",
    "\N{COMBINING CARON}": "check",
    "\N{COMBINING LOW LINE}": "underline",
}
"""For the accented letters that the table lacks, which are mostly symbols such as π̂."""

LETTER = re.compile(r".[\u0300-\u036f]*", re.DOTALL)
TEXT_IN_MATHS = (
    r"\\(?:text(?:rm|bf|it|tt|sf|normal)?|mbox|hbox)\s*"
    r"\{(?P<words>(?:[^{}$\\]|\\[%&#_]|\{[^{}$\\]*\})*)\}"
)


def text(value: str) -> str:
    """One paragraph, in which only what stands between dollars is LaTeX."""
    pairs = split_formulas(" ".join(value.split()))
    return "".join(_plain(words) + (latex and formula(latex)) for words, latex in pairs)


def code(value: str) -> str:
    """Typewriter text with no ligatures, which may break at a space or a punctuation mark."""
    special = {" ": "\\ ", "'": r"\textquotesingle{}", "`": r"\textasciigrave{}"}
    letters = (
        special.get(letter, _spelt(letter))
        + r"\allowbreak{}" * (letter in "/_:.,=")
        + "{}" * (letter == "-")
        for letter in LETTER.findall(value)
    )
    return rf"\texttt{{{''.join(letters)}}}"


def formula(latex: str) -> str:
    """Mathematics within a line. What is not well formed is shown as it was typed."""
    if not is_formula(latex):
        return code(latex)

    def mended(found: re.Match[str]) -> str:
        token = found[0]
        if found["words"] is not None:
            return token.partition("{")[0] + "{" + _plain(found["words"].replace("\\", "")) + "}"
        if token in "%#$" or (token == "&" and r"\begin" not in latex):
            return "\\" + token
        if token.isascii():
            return token
        spelling = _spelt(token)
        return spelling if spelling.startswith(r"{\ensuremath") else rf"\text{{{spelling}}}"

    tokens = rf"{TEXT_IN_MATHS}|\\[ -~]|{LETTER.pattern}"
    return rf"\({re.sub(tokens, mended, ' '.join(latex.split()))}\)"


def _plain(words: str) -> str:
    return "".join(map(_spelt, LETTER.findall(unicodedata.normalize("NFC", words))))


def _spelt(letter: str) -> str:
    """One character with its accents. One that TeX's own fonts lack is given by its number."""
    if letter in SPELLINGS:
        return f"{{{SPELLINGS[letter]}}}"
    if letter.isascii() and letter.isprintable():
        return letter
    parts = unicodedata.normalize("NFD", letter)
    if len(parts) > 1:
        base, mark = _plain(parts[:-1]), parts[-1]
        accented = any(f"\\{accent}" in base for accent in ACCENTS.values())
        if mark in ACCENTS and not accented:  # amsmath cannot nest accents around text
            return rf"{{\ensuremath{{\{ACCENTS[mark]}{{\text{{{base}}}}}}}}}"
        return rf"\c{{{base}}}" if mark == "\N{COMBINING COMMA BELOW}" else base + _spelt(mark)
    if (simpler := unicodedata.normalize("NFKC", letter)) != letter:
        place = unicodedata.decomposition(letter).split()[0]
        command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(place, "")
        return f"{command}{{{_plain(simpler)}}}"
    return f"{{[U+{ord(letter):04X}]}}"
