import html
import json
import re
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

import rlsim
from rlsim.cli.entry import execute
from rlsim.drawing.theme import DARK, LIGHT
from rlsim.drawing.web import page, sliders
from rlsim.drawing.web.markup import prose
from tests.drawing.web.browser import CHROMIUM, DESKTOP, DRIVER, PHONE, Browser, picture_words, recorded_scenes

ODD = '</script><img src=x onerror="document.title=1"><b>&amp;'
LESSON = {
    "format": "rlsim-lesson",
    "version": 2,
    "title": ODD,
    "scenes": [
        {
            "title": "Sweeps",
            "world": "four-by-three",
            "options": {"algorithms": ["value-iteration"]},
            "controls": [],
            "sliders": ["step_reward"],
        },
        {
            "title": "An update",
            "world": "toy-grid",
            "options": {"algorithms": ["q-learning:alpha=0.5,epsilon=0.3"]},
            "run": {"counts": {"ticks": 40}},
            "view": {"layer": "q"},
            "predicting": True,
            "poll": {"kind": "update"},
            "controls": ["transport", "details", "pseudocode", "curve"],
            "reveals": [{"text": "Half way there."}],
        },
        {
            "title": ODD,
            "chapter": ODD,
            "text": rf"{ODD} $\href{{other.html}}{{x}} \text{{<img src=x>}} \style{{background:url(x)}}{{y}}$",
            "world": {
                "kind": "graph",
                "transitions": [{"from": ODD, "action": "<i>go", "to": "end", "reward": 7.25}],
                "terminal": ["end"],
            },
            "options": {"algorithms": ["q-learning"]},
            "view": {"hidden": ["values"]},
            "poll": {"kind": "own", "question": ODD, "choices": [ODD, "No"], "right": [1], "reason": "Just so."},
            "sliders": ["gamma"],
            "controls": ["transport", "layers"],
            "reveals": [{"text": ODD, "set": {"gamma": 0.5}}],
        },
        {"title": "Broken", "world": "no-such-world", "options": {"algorithms": ["sarsa"]}},
    ],
}


@pytest.fixture(scope="module", autouse=True)
def few_frames():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page, "_SCENE_BUDGET", 0)
        patch.setattr(page, "_ALONE_BUDGET", 0)
        patch.setattr(sliders, "_SECONDS", 1e9)
        yield


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "lesson.json").write_text(json.dumps(LESSON))
    for name, options in ("whole", []), ("blank", ["--blank"]):
        assert execute(["render", str(folder / "lesson.json"), "-o", str(folder / f"{name}.html"), *options]) == 0
    return folder / "whole.html", folder / "blank.html"


@pytest.fixture(scope="module")
def chromium():
    if not (CHROMIUM and DRIVER):
        pytest.skip("needs chromium and chromedriver on PATH")
    with Browser() as opened:
        yield opened


@pytest.fixture
def browser(chromium):
    yield chromium
    assert [url for url in chromium.requests() if not re.match(r"data:|about:|file:.*\.html(#\d+)?$", url)] == []
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []


def words_of(scene, frame):
    return picture_words(scene, frame["tabs"][0][0][1])


def test_a_slider_holds_the_flip_points_and_the_exact_values_at_each_stop(pages):
    scene = recorded_scenes(pages[0].read_text("utf-8"))[0]
    values = scene["stages"][0]["sliders"][0]["values"]
    numbers = [float(each["text"].replace("−", "-")) for each in values]
    flips = [number for number, each in zip(numbers, values, strict=True) if each["flip"]]
    assert numbers == sorted(numbers)
    assert {-1.6497, -0.7311, -0.4526} <= set(flips)  # where the policies of the four-by-three world change
    exact = rlsim.solve(rlsim.load("four-by-three").changed(step_reward=numbers[0])).values["0,2"]
    assert f"{exact:.2f}".replace("-", "−") in words_of(scene, values[0]["frame"])


def test_each_frame_is_the_run_at_that_tick():
    result = rlsim.run("toy-grid", "q-learning", episodes=30, seed=3)
    (scene,) = recorded_scenes(result.player().html)
    frames = scene["stages"][0]["frames"]
    ticks = [frame["tick"] for frame in frames]
    assert (ticks[:3], ticks[-2:]) == ([0, 1, 2], [result.snapshot.counts.ticks - 1, result.snapshot.counts.ticks])
    assert ticks == sorted(set(ticks))
    for frame in frames[1:]:
        alone = rlsim.run("toy-grid", "q-learning", steps=frame["tick"], seed=3)
        assert html.escape(alone.snapshot.explanation.sentence) in frame["details"]
    assert f"{result.values['0,2']:.2f}" in words_of(scene, frames[-1])


def test_a_blank_page_holds_no_answer(pages):
    whole, blank = (recorded_scenes(path.read_text("utf-8")) for path in pages)
    for secret in "Half way there", "Just so", '"right"':
        assert (secret in json.dumps(whole), secret in json.dumps(blank)) == (True, False)
    (update,), (poll,) = blank[1]["stages"], blank[2]["stages"]
    assert max(frame["tick"] for frame in update["frames"]) == 40
    assert "<mo>?</mo>" in update["frames"][-1]["details"]
    assert (poll["sliders"], len(poll["tabs"]), len(poll["frames"])) == ([], 1, 1)
    assert len(whole[2]["stages"][0]["sliders"]) == 1


def test_side_by_side_boards_step_together_and_a_comparison_follows_its_slider(tmp_path):
    common = {"world": "toy-grid", "options": {"algorithms": ["sarsa"]}, "controls": ["transport"]}
    boards = {"boards": [{"algorithm": "sarsa"}, {"algorithm": "q-learning"}]}
    curves = {"comparison": {"algorithms": ["sarsa", "q-learning"], "runs": 3, "episodes": 10}}
    scenes = [common | {"compare": boards}, common | {"compare": curves, "sliders": ["alpha"]}]
    (tmp_path / "lesson.json").write_text(json.dumps(LESSON | {"scenes": scenes}))
    rlsim.render(tmp_path / "lesson.json", tmp_path / "page.html")
    pair, plot = recorded_scenes((tmp_path / "page.html").read_text("utf-8"))
    frames = pair["stages"][0]["frames"]
    assert all(len({frame["tabs"][0][side][1] for frame in frames}) > 5 for side in (0, 1))
    last = plot["stages"][0]["sliders"][0]["values"][-1]
    assert (last["text"], "Sarsa: α = 1" in last["frame"]["code"]) == ("1", True)
    assert words_of(plot, last["frame"]).count("Sarsa") == 1


@pytest.mark.parametrize("name", ["three-armed-bandit", "football", "ravine"])
def test_a_world_comes_with_a_run(name, tmp_path):
    rlsim.render(name, tmp_path / "page.html")
    (scene,) = recorded_scenes((tmp_path / "page.html").read_text("utf-8"))
    frames = scene["stages"][0]["frames"]
    assert "<math>" in frames[2]["details"]
    assert words_of(scene, frames[1]) != words_of(scene, frames[-1])


def test_ppos_update_comes_with_its_sketch_and_the_corridor_with_its_value_curve():
    (scene,) = recorded_scenes(rlsim.run("short-corridor", "ppo:rollout=4,batch=4", steps=8).player().html)
    frames = scene["stages"][0]["frames"]
    sketch = next(frame["sketch"] for frame in frames if "sketch" in frame)
    assert {"ratio r", "0.8", "1.2"} <= set(picture_words(scene, sketch))
    (scene,) = recorded_scenes(rlsim.run("short-corridor", "reinforce", episodes=1).player().html)
    assert {"the probability of right", "0.5", "1"} <= set(
        picture_words(scene, scene["stages"][0]["frames"][-1]["curve"])
    )


def test_a_slow_slider_keeps_its_ends_its_middle_and_its_flip_points(monkeypatch):
    slider = sliders.PageSlider("n", "Steps", 0, [1, 2, 4, 8, 16], [])
    assert list(slider.stops()) == [1, 16, 4, 2, 8]
    monkeypatch.setattr(sliders, "_SECONDS", 0)
    assert list(slider.stops()) == [1, 16, 4]
    assert sorted(slider._replace(flips=[2]).stops()) == slider.values


def test_prose_keeps_prices_and_bad_latex_as_text():
    assert prose("$5 or $10 <b>") == "$5 or $10 &lt;b&gt;"
    assert prose(r"$\left( x^$") == r"$\left( x^$"


def test_the_example_has_the_script_of_today():
    root = Path(__file__).parents[3]
    assert (root / "resources/web/player.js").read_text("utf-8") in (root / "docs/example.html").read_text("utf-8")


def test_a_lesson_by_keyboard_alone(browser, pages):
    from selenium.webdriver import Keys

    browser.open(pages[0])
    assert "0.85" in browser.board_words()
    browser.press(*[Keys.TAB] * 4, Keys.HOME)
    assert (browser.one("output").text, "0.85" in browser.board_words()) == ("−2", False)
    browser.press(Keys.PAGE_DOWN)
    browser.wait(lambda: browser.one("#title").text == "An update")
    assert "What is the result?" in browser.one("#details").text
    browser.press(",")
    assert browser.one("#progress").text == "1 episode · 39 steps"
    browser.one("#choices button:nth-child(2)").send_keys(Keys.ENTER)
    assert browser.one("#revealed").text.startswith("Not quite. 0 + 0.5 × [−0.1 + 0.9 × 0 − 0] = −0.05")
    assert [browser.one(f"#choices .{kind}").text for kind in ("right", "wrong")] == ["−0.05", "−0.025"]
    browser.press(Keys.ARROW_RIGHT)
    assert "41 steps" in browser.one("#progress").text
    browser.one("#play").send_keys(Keys.SPACE)
    browser.wait(lambda: not re.search("4[12] steps", browser.one("#progress").text))
    browser.press(Keys.PAGE_UP)
    assert (browser.one("#revealed").text, browser.one("#play").text) == ("", "Play")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_nothing_runs_off_the_screen(browser, pages, size):
    for scene in 1, 2, 3:
        browser.open(pages[0], size, scene)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= size[0]
        assert browser.one("#boards").rect["width"] > 0.55 * size[0]


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=lambda theme: theme.name)
def test_pictures_and_formulas_follow_the_readers_theme(browser, pages, theme):
    browser.open(pages[0], scene=2, scheme=theme.name)
    assert QImage.fromData(browser.one("#boards [role=img]").screenshot_as_png).pixelColor(2, 2) == theme.panel
    term = browser.one("#details [mathcolor]").value_of_css_property("color")
    assert term == "rgba({}, {}, {}, 1)".format(*theme.updated.getRgb())


def test_on_a_phone_the_update_comes_straight_after_the_board(browser, tmp_path):
    rlsim.render("football", tmp_path / "page.html")
    browser.open(tmp_path / "page.html", PHONE)
    browser.one("#step").click()
    assert browser.one("#update").rect["y"] < browser.one("#settings").rect["y"]
    assert len({tab.rect["y"] for tab in browser.all("#tabs button")}) == 1


def test_users_text_stays_text(browser, pages):
    browser.open(pages[0], scene=3)
    browser.one("#choices button").click()
    assert browser.title == ODD
    for selector in "h1", "#title", "#text", "#question", "#choices button", "#revealed p:last-child":
        assert browser.one(selector).text.startswith(ODD)
    browser.one("#step").click()
    assert ODD in browser.one("#details").text
    assert any(word.startswith("</") for word in browser.board_words())
    assert browser.all("img, a, [href]:not(link), math [style], #details i") == []


def test_a_damaged_scene_and_a_missing_answer_say_so(browser, pages):
    browser.open(pages[0], scene=4)
    assert "no-such-world" in browser.one("#problem").text
    browser.open(pages[1], scene=2)
    browser.one("#choices button").click()
    assert (browser.one("#revealed").text, browser.all(".right")) == ("The answer is not in this page.", [])


def test_the_player_works_inside_a_notebooks_output(browser, tmp_path):
    player = rlsim.run("toy-grid", "value-iteration", sweeps=2).player()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{player._repr_html_()}', "utf-8")
    browser.open(tmp_path / "notebook.html")
    browser.switch_to.frame(browser.one("iframe"))
    browser.wait(lambda: browser.one("#progress").text.startswith("2 sweeps"))
    browser.one("#back").click()
    assert browser.one("#progress").text.startswith("1 sweep")
    browser.switch_to.default_content()
