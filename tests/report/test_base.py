"""What the base of all pages promises, in a real browser."""

import pytest

from counterplay.report import page as pages
from counterplay.report.charts import SHARE, Axis, Mark, Plot, Point, Series
from counterplay.strategy.game.clock import Clock

HOSTILE = '"></i></script><img src=x onerror=alert(1)>'
TEMPLATE = """
{% extends "page.html" %}{% from "parts.html" import plot, slider, strips %}
{% block content %}
<h1><bdi id="capitals">III</bdi> <bdi id="small">lll</bdi></h1>
{% call slider("Step", 9) %}
<select name="view"><option value="0" data-last="3">a<option value="1" data-last="9">b</select>
{% endcall %}
<p id="late" data-view="1" data-from="5">late</p><a id="jump" href="#at=2">jump</a>
{{ plot(lines, "Lines") }}{% call strips(share, rows, "Strips") %}{% endcall %}
{% endblock %}
{% block script %}controls((at, view) => `${view}/${at}`);{% endblock %}
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    series = [Series(HOSTILE, [Point(0, 0.2), Point(5, 0.9)]), Series("b", [Point(0, 0.5), Point(5, 0.1)], 1)]
    rows = {
        HOSTILE: [Mark("dot", 0.2, tip="first")],
        "b": [Mark("dot", 0.7, tip="linked", link="other.html")],
    }
    template = pages.templates().from_string(TEMPLATE)
    path = tmp_path_factory.mktemp("pages") / "page.html"
    path.write_text(template.render(lines=Plot(series, Axis(), SHARE), share=SHARE, rows=rows), "utf-8")
    path.with_name("other.html").write_text("other")
    return path


def test_controls_and_data_stay_in_step_after_reload_and_back(browse, file):
    page = browse(file)
    page.select_option("[name=view]", "1")
    page.fill("[name=at]", "7")

    def state():
        return page.input_value("[name=at]"), page.inner_text("#time"), page.is_visible("#late")

    page.reload()
    assert state() == ("7", "1/7", True)
    page.goto(file.with_name("other.html").as_uri())
    page.go_back()
    assert state() == ("7", "1/7", True)
    page.click("#jump")
    page.wait_for_selector("#late", state="hidden")
    assert state() == ("2", "1/2", False)
    page.go_back()
    page.wait_for_selector("#late")
    assert state() == ("7", "1/7", True)


def test_the_keyboard_reads_values_and_follows_a_mark(browse, file):
    page = browse(file)
    page.press(".plot", "ArrowRight")
    assert page.inner_text("#tip").splitlines() == ["0", "b: 50%", f"{HOSTILE}: 20%"]
    page.press(".plot", "End")
    assert page.inner_text("#tip").splitlines() == ["5", f"{HOSTILE}: 90%", "b: 10%"]
    assert page.locator("img").count() == 0
    for key in "ArrowRight", "ArrowDown":
        page.press(".strips", key)
    assert page.inner_text("#tip") == "linked"
    page.press(".strips", "Enter")
    page.wait_for_url("**/other.html")


def test_on_a_phone_one_tap_reads_a_mark_and_a_second_follows_it(browse, file):
    page = browse(file, width=360, has_touch=True)
    page.tap(".plot .area", position={"x": 30, "y": 30})
    assert "b: 50%" in page.inner_text("#tip")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.tap(".strips a")
    assert (page.inner_text("#tip"), "other" in page.url) == ("linked", False)
    page.tap(".strips a")
    page.wait_for_url("**/other.html")


def test_the_theme_follows_the_system_until_it_is_switched(browse, file):
    page = browse(file, color_scheme="dark")
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(15, 18, 24)"
    page.click("#theme")
    page.reload()
    assert page.evaluate(paper) == "rgb(244, 245, 248)"


def test_names_are_in_a_face_that_tells_capital_i_from_small_l(browse, file):
    page = browse(file)
    assert (
        page.locator("#capitals").evaluate("name => getComputedStyle(name).fontFamily").endswith("monospace")
    )
    assert page.locator("#capitals").screenshot() != page.locator("#small").screenshot()


@pytest.mark.parametrize(
    ("axis", "values", "ticks"),
    [
        (Axis.of_time(Clock(42)), [14_286], ["0:00", "2:00", "4:00", "6:00", "8:00", "10:00"]),
        (Axis.of_time(Clock(None)), [2], ["0f", "1f", "2f"]),
        (Axis(low=10, steps=()), [1500], ["10", "100", "1,000"]),
        (Axis(), [], ["0", "0.2", "0.4", "0.6", "0.8", "1"]),
    ],
)
def test_ticks_are_round(axis, values, ticks):
    assert [*map(axis.text, axis.reaching(values).ticks)] == ticks


def test_a_line_in_steps_does_not_rise_before_its_point():
    chart = Plot([Series("muta", [Point(0, 0.2), Point(10, 0.9)])], Axis(), Axis(high=1), in_steps=True)
    assert chart.path(chart.series[0]) == "M0,80 100,80 100,10h0"
