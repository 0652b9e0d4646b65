"""Using the page as a person would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

from playwright.sync_api import expect

# In milliseconds. A loaded machine can take this long, if it must first compile a protocol.
PATIENCE = 180_000
# Each canvas keeps the texts of its last drawing. A drawing starts when a pen takes the canvas's context.
NOTE_TEXTS = """{
    const { getContext } = HTMLCanvasElement.prototype, { fillText } = CanvasRenderingContext2D.prototype;
    HTMLCanvasElement.prototype.getContext = function (...kind) {
        this.texts = [];
        return getContext.apply(this, kind);
    };
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        this.canvas.texts.push(text);
        return fillText.call(this, text, ...place);
    };
}"""


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def serving(*arguments, environment=None):
    """The address of an `abm serve` on a free port."""
    command = [sys.executable, "-m", "abm", "serve", "--port", "0", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | (environment or {})) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def stand_in_cdn():
    """A server that only notes what it is asked for."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", requests
        server.shutdown()


class Relay:
    """Passes connections on to the server at `target`, which may change, and can fail as a network does.

    outage: two texts. All is lost from a message with the first to one with the second, and then the connections drop.
    """

    def __init__(self, listener):
        self.address, self.target = f"http://127.0.0.1:{listener.getsockname()[1]}", None
        self.connections, self.outage, self.losing = [], None, False
        threading.Thread(target=self.accept, args=(listener,), daemon=True).start()

    def accept(self, listener):
        with suppress(OSError):
            while browser := listener.accept()[0]:
                try:
                    server = socket.create_connection(("127.0.0.1", int(self.target.rpartition(":")[2])))
                except OSError:
                    browser.close()
                    continue
                self.connections += [browser, server]
                for ends in ((browser, server), (server, browser)):
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink):
        with source, suppress(OSError):
            while data := source.recv(1 << 16):
                self.losing |= bool(self.outage and self.outage[0] in data)
                if not self.losing:
                    sink.sendall(data)
                elif self.outage[1] in data:
                    self.drop()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def drop(self):
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.losing, self.outage = False, None


@contextmanager
def relay():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Relay(listener)


class Tab:
    def __init__(self, page, address, link=None):
        self.page, self.problems = page, []
        own = (address, address.replace("http", "ws"), "blob:", "data:")

        def check(request):
            if not request.url.startswith(own):
                self.problems.append(f"outside request: {request.url}")

        page.on("request", check)
        page.on("websocket", check)
        page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.set_default_timeout(PATIENCE)
        page.add_init_script(NOTE_TEXTS)
        page.goto(link or address)
        self.said = page.locator(".abm-said-bar")
        self.view = page.locator(".abm-view:visible")
        self.round, self.sentence = self.view.locator(".abm-round"), self.view.locator(".abm-sentence")
        self.ending, self.inspector = self.view.locator(".abm-ending"), page.locator(".abm-inspector")
        expect(self.sentence).to_contain_text("agreement starts")

    def settle(self):
        """Wait until nothing is being loaded."""
        expect(self.page.locator(".abm-working")).to_be_hidden()

    def press(self, name):
        self.view.get_by_role("button", name=name, exact=True).click()

    def step_to(self, round):
        self.press("Step")
        expect(self.round).to_contain_text(f"Round {round}")

    def compare(self, *protocols):
        """Open Compare with these of its three first columns."""
        self.page.get_by_role("tab", name="Compare").click()
        for name in {"cmhp", "louvain", "hflts"} - set(protocols):
            self.view.get_by_label(name, exact=True).uncheck()
        expect(self.view.locator(".abm-column")).to_have_count(len(protocols))
        self.settle()

    def compare_cmhp_without_history(self, column):
        """Open Compare with two columns of cmhp, and turn history off in column 1 or 2."""
        self.compare("cmhp")
        self.page.get_by_role("button", name="add a variant").click()
        self.unfold(f"Column {column}")
        self.control(f"column.{column}.cmhp.history").locator("input").uncheck()
        expect(self.page.locator(f'[data-section="Column {3 - column}"] h3')).to_contain_text("cmhp (history on)")
        self.settle()

    def control(self, key):
        return self.page.locator(f'[data-key="{key}"]')

    def choose(self, key, option):
        self.control(key).locator("select").select_option(label=option.replace("_", " "))
        self.settle()

    def type(self, key, text):
        box = self.control(key).locator("input[type=text]")
        box.fill(str(text))
        box.press("Enter")
        self.settle()

    def unfold(self, section):
        self.page.locator(f'[data-section="{section}"] h3 button').click()

    def upload(self, key, name, content):
        self.control(key).locator("input").set_input_files({"name": name, "mimeType": "", "buffer": content.encode()})
        self.settle()

    def download(self, item, folder):
        self.page.locator(".abm-downloads summary").click()
        with self.page.expect_download() as arrived:
            self.page.locator(".abm-menu").get_by_role("button", name=re.compile(f"^{item}")).click()
        arrived.value.save_as(path := folder / arrived.value.suggested_filename)
        return path

    def seek(self, round):
        self.view.get_by_label("Round", exact=True).fill(str(round))
        expect(self.round).to_contain_text(f"Round {round}")

    def play_to_end(self):
        self.press("To end")
        expect(self.round).to_contain_text(" of ")

    def saved(self, name):
        """A figure as its own button saves it."""
        self.figure(name).hover()
        with self.page.expect_download() as arrived:
            self.figure(name).get_by_label("Save as SVG").click()
        return ElementTree.parse(arrived.value.path()).getroot()

    def texts(self, name):
        """The texts that a figure draws on the screen."""
        self.picture(name)
        return self.figure(name).locator("canvas").evaluate("(canvas) => canvas.texts")

    def figure(self, name):
        return self.view.locator(f'[data-figure="{name}"]')

    def picture(self, name):
        """A figure's pixels, after the layout of the next frame has had its effect."""
        frame = "await new Promise(requestAnimationFrame);"
        return self.figure(name).locator("canvas").evaluate(f"async (it) => {{ {2 * frame} return it.toDataURL(); }}")

    def point_at_member(self):
        """Sweep the mouse over the map until a tooltip shows, and return the name in it."""
        box, tooltip = self.figure("map").bounding_box(), self.view.locator(".abm-tooltip")
        for y in range(70, int(box["height"]) - 50, 18):
            for x in range(20, int(box["width"]), 18):
                self.page.mouse.move(box["x"] + x, box["y"] + y)
                if tooltip.is_visible():
                    return tooltip.locator("b").text_content()
        raise AssertionError("no member is on the map")

    def click_member(self):
        name = self.point_at_member()
        self.page.mouse.down()
        self.page.mouse.up()
        expect(self.inspector.locator("h2")).to_have_text(name)
        return name
