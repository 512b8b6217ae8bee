"""Extract text from exported files."""

import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest


def read_svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def read_pdf_pages(path):
    """Each page's text, with single spaces."""
    if not (shutil.which("pdftotext") or os.environ.get("DTLEARN_CI")):
        pytest.skip("poppler's pdftotext is not installed")
    result = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True)
    assert not result.stderr
    return [" ".join(page.split()) for page in result.stdout.decode().split("\f")[:-1]]


def read_page_size(path):
    """The last page's [width, height] in points. The first MediaBox is only the document's default."""
    return [round(float(side)) for side in re.findall(rb"MediaBox \[0 0 (\S+) (\S+)\]", path.read_bytes())[-1]]
