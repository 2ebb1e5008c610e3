"""Takes the README's picture of the HTML report, from a real run of every protobuf runner."""

import subprocess
import sys
import tempfile
from pathlib import Path

import conformance
from conformance.reports import html
from tools import chromium

PICTURE = Path(__file__).parent.parent / "docs" / "report.png"
SCHEMA = """
syntax = "proto3";
package shop;

message Order {
  oneof payment { string card = 1; string voucher = 2; }
  double discount = 3;
  map<string, string> labels = 4;
}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        schema, page = Path(name, "order.proto"), Path(name, "report.html")
        browser = chromium.command(Path(name, "profile")) or sys.exit("no Chromium on PATH")
        schema.write_text(SCHEMA)
        report = conformance.check(schema, runners=["all"])
        if report.problems:
            sys.exit(report.problems[0].message)
        page.write_text(html.render(report), encoding="utf-8")
        options = ["--window-size=1280,900", "--hide-scrollbars", f"--screenshot={PICTURE}"]
        subprocess.run([*browser, *options, page.as_uri()], check=True, capture_output=True)


if __name__ == "__main__":
    main()
