from markupsafe import Markup

from sim.common.expressions import Name, Symbol
from sim.rendering.cards import CardHeader, Hint, render_answer, render_card, render_row
from sim.rendering.controls import Slider, render_gamma_slider, render_menu
from sim.rendering.equations import Equation, render_equation, render_equation_list
from sim.rendering.markup import find_annotations, join_lines, join_markup, render_element
from tests.support.dom import parse_html


def test_text_and_attributes_are_escaped():
    element = render_element(
        "p", "<b>", Markup("<br>"), None, class_='"a"', data_size=0.5, hidden=True, id=None
    )
    assert element == '<p class="&#34;a&#34;" data-size="0.5" hidden="">&lt;b&gt;<br></p>'


def test_template_escapes_literals_and_text_and_keeps_markup():
    name, count, answer = "<A>", 1200, render_answer("up")
    sentence = t"1 < {count:,} in {name}, {name!r}: {answer}{None} {[Symbol('G'), '&']} {count}"
    assert join_markup(sentence) == (
        '1 &lt; 1,200 in &lt;A&gt;, &#39;&lt;A&gt;&#39;: <span class="answer">up</span> <i>G</i>&amp; 1200'
    )


def test_template_and_expression_node_each_stay_on_one_line():
    assert join_lines(t"a {1} b", Symbol("V", "s")) == "\na 1 b\n<i>V</i>(s)\n"


def test_annotations_propagate_in_document_order():
    symbol = Symbol("V", Name("A"))
    first = render_card("First & last", "", render_equation_list(render_equation(symbol, " = 1")))
    second = render_card("Second", "", t"Drag {render_menu('Options', render_gamma_slider(0.9))}.")
    page = Markup("<hr>") + render_row([first, None], second) + "<" + render_equation("γ")
    assert page.startswith("<hr>")
    assert "</div>&lt;<p" in page
    assert find_annotations(page, object) == [
        CardHeader("First & last"),
        Equation((symbol, " = 1")),
        CardHeader("Second"),
        Slider("gamma", "γ", 0, 1, 0.9),
        Equation(("γ",)),
    ]
    assert find_annotations([second, first], CardHeader) == [CardHeader("Second"), CardHeader("First & last")]


def test_markup_without_annotations_is_plain_markup():
    element = render_element("p", join_lines("text"))
    assert type(element) is Markup
    assert find_annotations(element, object) == []


def test_hint_separates_its_invitation():
    def parse_header(hint):
        return parse_html(render_card("Values", hint)).select_one("header > span")

    header = parse_header(Hint("exact", "click one", "click", "; ", suffix=" · 5 states"))
    assert header.text == "exact; click one · 5 states"
    assert header.get_by_data("requires", "click").text == "; click one"
    assert parse_header(Hint("", "click a state")).get_by_data("requires", "state").text == "click a state"
    assert parse_header("exact").find_by_data("requires") == []
