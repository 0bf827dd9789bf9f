"""LaTeX source. Users' text is escaped, and mathematical symbols become commands."""

import re
import unicodedata

_GREEK_LETTERS = "αβγδεηθλμπρστφωΓΔΘΛΠΦΩ"
MATH_COMMANDS = {
    letter: "\\" + (str.title if letter.isupper() else str.lower)(name.replace("LAMDA", "LAMBDA"))
    for letter in _GREEK_LETTERS
    for name in unicodedata.name(letter).split()[-1:]
} | {
    "Σ": r"\sum",
    "∑": r"\sum",
    "−": "-",
    "′": r"{}^{\prime}",
    "←": r"\leftarrow",
    "→": r"\rightarrow",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "∞": r"\infty",
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "∈": r"\in",
    "∗": r"\ast",
    "…": r"\ldots",
    "⋯": r"\cdots",
    "𝔼": r"\mathbb{E}",
    "ℙ": r"\mathbb{P}",
}
"""Characters and their commands in math mode."""

_TEXT_ESCAPES = {character: "\\" + character for character in "{}$&#_%"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # Braced, since \\ and \item would read them as their own arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "’": "'",
    "“": "``",
    "”": "''",
}
_TEXT_TRANSLATION = str.maketrans(
    _TEXT_ESCAPES | {symbol: rf"\ensuremath{{{command}}}" for symbol, command in MATH_COMMANDS.items()}
)
_MATH_TOKEN = re.compile(
    r"(?P<hat>[A-Za-z])\u0302|(?P<plain>[A-Za-z](?![A-Za-z])|[\d+\-=<>()/|.,:;! ])|[A-Za-z]+|.", re.A
)

# Under XeTeX or LuaTeX, the first of these that has a character renders it.
_FALLBACK_FONTS = (
    "DejaVu Sans, Noto Sans CJK KR, Noto Sans KR, Arial Unicode MS, Apple SD Gothic Neo, Malgun Gothic, "
    "Microsoft YaHei, Segoe UI"
)
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{iftex,amsmath,amssymb}
\usepackage[margin=2cm]{geometry}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else
  \usepackage{fontspec}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
"""
_UNICODE_PREAMBLE = r"""% Use xelatex to see every script. A character that no font has prints as its code.
\makeatletter
\ifPDFTeX
  \newcommand{\allow}[2]{\@ifundefined{u8:\detokenize{#2}}{\DeclareUnicodeCharacter{#1}{\mbox{[U+#1]}}}{}}
\else
  \def\spare@fonts{}
  \@for\name:=FONTS\do{\IfFontExistsTF{\name}{\edef\spare@fonts{\spare@fonts,\name}}{}}
  \newcommand{\spare}[1]{{\iffontchar\font"#1 \else
    \@for\name:=\spare@fonts\do{\ifx\name\empty\else\iffontchar\font"#1 \else\fontspec{\name}\fi\fi}\fi
    \iffontchar\font"#1 \char"#1 \else[U+#1]\fi}}
  \newcommand{\allow}[2]{\catcode"#1=\active
    \begingroup\lccode`\~="#1 \lowercase{\endgroup\protected\def~}{\spare{#1}}}
\fi
\makeatother
""".replace("FONTS", _FALLBACK_FONTS.replace(", ", ","))


def escape_text(text: str) -> str:
    """Any string, for use outside math mode. It prints verbatim, on one line."""
    printable = "".join(char if char.isprintable() else " " for char in unicodedata.normalize("NFC", text))
    runs = re.split(r"([A-Za-z]\u0302)", printable)
    # The empty group prevents the ligatures -- and ,,
    runs[::2] = [re.sub(r"([-,])(?=\1)", r"\1{}", run.translate(_TEXT_TRANSLATION)) for run in runs[::2]]
    runs[1::2] = [rf"\^{{{run[0]}}}" for run in runs[1::2]]
    return "".join(runs)


def format_name(name: str) -> str:
    """Any string, such as a state's name, for use in math mode."""
    return rf"\text{{{escape_text(name)}}}"


def format_math(formula: str) -> str:
    """A plain formula such as "r + γ·V(s′) ≈ −2", for use in math mode.

    Single letters are variables. Words and unknown characters are set as text, so any string is safe.
    """
    return "".join(map(_format_math_token, _MATH_TOKEN.finditer(formula.replace("\n", " "))))


def _format_math_token(match: re.Match[str]) -> str:
    token = match[0]
    if match["hat"]:
        return rf"\hat{{{match['hat']}}}"
    if token in MATH_COMMANDS:
        return MATH_COMMANDS[token] + " " * MATH_COMMANDS[token][-1].isalpha()
    if token in ("max", "min", "log"):
        return f"\\{token} "
    return (
        match["plain"] or {"[": r"\lbrack ", "]": r"\rbrack ", "*": r"\ast "}.get(token) or format_name(token)
    )


def format_document(body: str, preamble: str = "") -> str:
    """A complete document around `body`, which is LaTeX source. It compiles with pdflatex or xelatex."""
    non_ascii = sorted(char for char in set(body) if not char.isascii())
    declarations = "".join(f"\\allow{{{ord(char):04X}}}{{{char}}}\n" for char in non_ascii)
    unicode_preamble = _UNICODE_PREAMBLE + declarations if non_ascii else ""
    return f"{_PREAMBLE}{unicode_preamble}{preamble}\\begin{{document}}\n{body.strip()}\n\\end{{document}}\n"
