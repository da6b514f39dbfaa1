import base64
import io
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from affectlib import report
from tests.report.samples import FORREST, SIMULATED, score

TIMES = np.linspace(0, 10, 50)


def traces(gain=0.5):
    predictions = {r"$\cost$": gain * np.sin(TIMES)}
    return report.plot_traces(TIMES, np.sin(TIMES), predictions, dimension="arousal")


def test_figure_is_small_true_to_colour_repeatable_and_exported(shown, tmp_path):
    report.start(export=tmp_path / "out")
    text = {"caption": "A trace", "alt": 'A "sine"', "source": FORREST}
    first, second = (shown(report.figure, traces(), "trace", **text)[0] for _ in range(2))
    assert first == second
    assert not plt.get_fignums()
    assert (tmp_path / "out" / "trace.pdf").read_bytes().startswith(b"%PDF")

    html = first["data"]["text/html"]
    assert 'alt="A &quot;sine&quot;"' in html
    assert "A trace. Data: forrest (open data)." in html
    png = base64.b64decode(re.search('base64,([^"]+)', html)[1])
    assert len(png) < 25_000
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).reshape(-1, 3) / 255
    assert pixels[0].tolist() == [1, 1, 1]
    assert np.abs(pixels - to_rgb(report.COLOURS["arousal"])).max(axis=1).min() < 0.03


@pytest.mark.parametrize(("name", "alt"), [("../trace", "A sine"), ("trace", " ")])
def test_figure_needs_a_plain_name_and_alt_text(name, alt):
    with pytest.raises(ValueError, match="a figure"):
        report.figure(plt.Figure(), name, caption="A trace", alt=alt)


def test_slider_shows_its_start_and_folds_the_rest(shown):
    text = {"name": "gain", "label": "Gain <x>", "alt": "A sine."}
    html = shown(report.slider, traces, [0.0, 0.1 * 3, 1.0], start=1, **text)[0]["data"][
        "text/html"
    ]
    visible, folded = (re.findall('data-value="(.*?)"', part) for part in html.split("<details>"))
    assert (visible, folded) == (["0.3"], ["0", "1"])
    assert len(set(re.findall('base64,([^"]+)', html))) == 3
    assert "<x>" not in html
    with pytest.raises(ValueError, match="1 to 40"):
        report.slider(traces, range(41), **text)


def test_plot_scores_draws_each_value_and_interval():
    fig = report.plot_scores({"SVR": {"Valence": score(0.3)}, "RVM": {"Valence": 0.5}})
    dots, interval, *_ = fig.axes[0].lines
    plt.close(fig)
    assert dots.get_xydata().tolist() == [[0.3, 0], [0.5, 1]]
    assert dots.get_color() == report.COLOURS["valence"]
    assert interval.get_xdata() == pytest.approx([0.2, 0.4])


def image_of(output):
    png = re.search('base64,([^"]+)', output["data"]["text/html"])[1]
    return Image.open(io.BytesIO(base64.b64decode(png)))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (SIMULATED, "Simulated data, not the real RECOLA"),
        (FORREST, "Data: forrest"),
        ("a simulated toy", "Data: a simulated toy"),
        (None, ""),
    ],
)
def test_the_data_is_named_inside_the_image(shown, source, name):
    image = image_of(
        shown(report.figure, plt.figure(), "x", caption="x", alt="x", source=source)[0]
    )
    assert image.text["Source"] == name
    assert (np.asarray(image.convert("L"))[:40].min() < 128) == bool(name)


def test_chinese_names_give_no_warning_and_a_users_settings_do_not_apply(shown, recwarn, caplog):
    plt.rcParams["text.usetex"] = True
    report.start()
    fig = report.plot_traces(TIMES, TIMES, {"模型": TIMES}, dimension="唤醒度")
    shown(report.figure, fig, "x", caption="x", alt="x")
    assert not recwarn.list
    assert not caplog.records


def test_diagram_joins_its_stages(monkeypatch):
    drawn = []
    monkeypatch.setattr("affectlib.report.diagrams.figure", lambda fig, *_, **__: drawn.append(fig))
    text = {"name": "x", "caption": "x", "alt": "x"}
    report.diagram(["a", "b"], ["c", "c"], "d", bypass=[("a", "d")], **text)
    plt.close(drawn[0])
    assert [label.get_text() for label in drawn[0].axes[0].texts] == list("abccd")
    assert len(drawn[0].axes[0].patches) == 5 + 1 + (2 + 2 + 1)  # blocks, a frame, arrows
    with pytest.raises(ValueError, match="no block"):
        report.diagram("a", "b", highlight=["z"], **text)


@pytest.mark.filterwarnings("error")
def test_an_exported_diagram_gives_no_warning(shown, tmp_path):
    report.start(export=tmp_path)
    shown(report.diagram, "a", "b", name="x", caption="x", alt="x")
    assert (tmp_path / "x.pdf").exists()
