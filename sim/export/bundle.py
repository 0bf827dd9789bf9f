"""The player's modules and fonts as data URLs, for embedding in a single HTML file."""

import base64
import posixpath
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from sim.rendering.player_assets import list_player_modules

# The relative specifier of a static import, on its first line or on the closing line of a multi-line one.
_IMPORT_PATTERN = re.compile(r'^(?P<prefix>(?:import|}) [^"\n]*")(?P<specifier>\.[\w./-]+\.js)";', re.M)
_FONT_FACE_PATTERN = re.compile(r'@font-face\{font-family:"?(Source S[^;"]+)"?;([^}]*)src:url\(([^)]+)\)')


def build_import_map(entry_module: str) -> dict[str, dict[str, str]]:
    """Map `entry_module` and its transitive imports, as "player/core/app.js" and so on, to data URLs."""
    module_urls: dict[str, str] = {}
    pending_modules = [entry_module]
    while pending_modules:
        if (module := pending_modules.pop()) not in module_urls:
            source, dependencies = _rewrite_imports(module)
            module_urls[module] = _encode_data_url("text/javascript", source.encode())
            pending_modules += dependencies
    return {"imports": {f"player/{module}": url for module, url in module_urls.items()}}


def _rewrite_imports(module: str) -> tuple[str, list[str]]:
    """Return the source with bare specifiers, since a data URL has no base URL, and the modules imported."""
    dependencies: list[str] = []

    def replace_specifier(match: re.Match[str]) -> str:
        dependency = posixpath.normpath(posixpath.join(posixpath.dirname(module), match["specifier"]))
        dependencies.append(dependency)
        return f'{match["prefix"]}player/{dependency}";'

    source = list_player_modules()[module].read_text(encoding="utf-8")
    return _IMPORT_PATTERN.sub(replace_specifier, source), dependencies


@cache
def build_font_faces() -> str:
    """Return @font-face rules for Source Sans and Source Serif, which Streamlit serves to the live page."""
    css_directory = Path(str(distribution("streamlit").locate_file("streamlit/static/static/css")))
    return "\n".join(
        f'@font-face{{font-family:"{family}";{descriptors}src:url({_encode_data_url("font/woff2", font)})}}'
        for style_sheet in sorted(css_directory.glob("*.css"))
        for family, descriptors, path in _FONT_FACE_PATTERN.findall(style_sheet.read_text(encoding="utf-8"))
        for font in [(css_directory / path).read_bytes()]
    )


def _encode_data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
