"""The URL of a model that is too long for a query string, or for the browser's URL limit."""

import random

from sim import Model
from sim.formats import model_to_json
from sim.runtime.links import format_link
from tests.support.frames import pack_model

RNG = random.Random(0)
MODEL = Model.from_rows([(f"s{i}", None, f"s{i + 1}", 1, RNG.random()) for i in range(400)], start="s0")
PACKED_MODEL = pack_model(MODEL)
FRAGMENT = format_link("", {"model": PACKED_MODEL}).removeprefix("./?")

# Emulates Firefox, which throws on a URL over 1 MiB.
URL_LIMIT_SCRIPT = """
const validateUrl = (url) => { if (String(url).length > 3000) throw new TypeError("The URL is too long."); };
for (const name of ["pushState", "replaceState"]) {
  const original = History.prototype[name];
  History.prototype[name] = function (state, title, url) {
    validateUrl(url);
    original.call(this, state, title, url);
  };
}
window.URL = class extends URL { constructor(url, base) { validateUrl(url); super(url, base); } };
"""


def test_streamlit_cannot_drop_the_model_from_the_url(app):
    """Streamlit's response to one navigation is delayed until after the next."""
    delayed_messages, sockets = None, []

    def proxy_socket(socket):
        sockets.append(socket)
        upstream = socket.connect_to_server()
        upstream.on_message(
            lambda message: (
                socket.send(message) if delayed_messages is None else delayed_messages.append(message)
            )
        )

    app.page.route_web_socket("**/_stcore/stream", proxy_socket)
    app.open(f"bellman?gamma=0.5#{FRAGMENT}")
    delayed_messages = []
    app.navigate(f"returns?gamma=0.5#{FRAGMENT}")
    while not any(b"Returns" in message for message in delayed_messages):
        app.page.evaluate("new Promise(requestAnimationFrame)")
    app.navigate(f"mdp?gamma=0.5#{FRAGMENT}").get_url()
    while delayed_messages:
        sockets[-1].send(delayed_messages.pop(0))
    delayed_messages = None
    app.page.wait_for_function("document.title.startsWith('Decisions')")
    query = app.reload().get_query()
    assert (query["model"], query["gamma"]) == (PACKED_MODEL, "0.5")


def test_model_over_the_url_limit_works_and_survives_a_reload(app, create_app):
    app.page.context.add_init_script(URL_LIMIT_SCRIPT)
    app.open("your_model").upload("Upload a model", "long.json", model_to_json(MODEL))
    app.wait_for_text("401 states, 400 transitions")
    expected = app.click("Use in the lessons").get_text()
    assert "s0" in expected and app.reload().get_text() == expected

    app.click("Add to tour").wait_for_text("Added to your tour")
    expected_values = app.navigate("tours").click("Start the tour").get_state_values("values")
    assert app.reload().get_state_values("values") == expected_values
    app.click("Copy link").wait_for_text("This link is too long")
    assert "lacks part of its scene" in create_app().open(app.get_url()).get_message()
