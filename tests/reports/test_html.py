import json
import re
import subprocess
from html import unescape

import pytest

from conformance.reports import html
from tools import chromium

# Runs in a page of its own, since the report's policy allows no script.
DRIVER = """<!doctype html><iframe src="report.html" width="1200" height="500"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  const visible = (selector) => [...page.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const panelsAtFirst = visible("aside").length;
  page.querySelector("td.failed a").click();
  const panels = visible("aside").map((panel) => panel.querySelector("h3").innerText);
  page.querySelector("aside:target li a").click();
  const finding = page.querySelector("article:target");
  const box = (selector) => finding.querySelector(selector).getBoundingClientRect();
  const [left, right] = [box(".expected"), box(".actual")];
  document.querySelector("pre").textContent = JSON.stringify({
    panelsAtFirst, panels,
    finding: finding.querySelector("h3").innerText,
    sideBySide: left.top === right.top && left.right <= right.left,
    background: frames[0].getComputedStyle(page.body).backgroundColor,
    images: page.images.length,
  });
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    """Opens a report in Chromium, follows its first failing cell to the finding, and tells what it saw."""

    def run(report, *flags):
        command = chromium.command(tmp_path / "profile") or pytest.skip("no Chromium on PATH")
        (tmp_path / "report.html").write_text(html.render(report), encoding="utf-8")
        (tmp_path / "driver.html").write_text(DRIVER)
        command += [
            *flags,
            "--allow-file-access-from-files",
            "--dump-dom",
            (tmp_path / "driver.html").as_uri(),
        ]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
        return json.loads(unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    return run


def test_the_page_needs_nothing_else_and_every_link_leads_somewhere(report):
    page = html.render(report)

    assert not re.search(r"<script|<link|src=|url\(|@import", page)
    targets = {f"#{name}" for name in re.findall(r'id="(.*?)"', page)}
    assert set(re.findall(r'href="(.*?)"', page)) == targets | {"#closed"}


def test_field_names_stand_beside_the_marked_bytes(report):
    assert re.search(r"<mark>80</mark> </td>\s*<td>cost_us ", html.render(report))


def test_bytes_that_no_span_names_are_still_shown(report, loss):
    loss.actual += b"\xfe\xfd"

    assert "<mark>fe</mark> <mark>fd</mark>" in html.render(report)


def test_users_text_stays_text(awkward_report):
    page = html.render(awkward_report)

    assert "<img" not in page
    assert "&lt;img src=x&gt;&amp;amp;" in page
    assert page.replace("\n", "").isprintable()


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("flags", "background"),
    [([], "rgb(255, 255, 255)"), (["--blink-settings=preferredColorScheme=0"], "rgb(20, 23, 28)")],
    ids=["light", "dark"],
)
def test_a_cell_leads_to_its_finding_in_a_browser(report, browse, flags, background):
    assert browse(report, *flags) == {
        "panelsAtFirst": 0,
        "panels": ["csharp: ordinary data"],
        "finding": "failed csharp: lossy, negative-zero",
        "sideBySide": True,
        "background": background,
        "images": 0,
    }


@pytest.mark.toolchains
def test_users_text_stays_text_in_a_browser(awkward_report, browse):
    seen = browse(awkward_report)

    assert seen["images"] == 0
    assert "<img src=x>&amp;" in seen["finding"]
