"""Waits for a starting `abm serve`, and fails unless Chromium sees the page drawn."""

import shutil
import socket
import sys
import time
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

address = sys.argv[1]
for _ in range(120):
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", urlsplit(address).port)) == 0:
            break
    time.sleep(0.5)
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto(address)
    page.wait_for_selector("canvas", timeout=120_000)
    print("The page is drawn.")
