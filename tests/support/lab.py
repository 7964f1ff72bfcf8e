"""Real JupyterLab on loopback, driven through Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from grader.student.lab import LAB_OPTIONS

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
SETTINGS = {"apputils-extension/notification": {"fetchNews": "false"}}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def chromium(width=1280, height=900):
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium, or name it in the variable CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(180_000)
        expect.set_options(timeout=60_000)
        yield page
        browser.close()


def wait_until_up(url, server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert server.poll() is None, "the server stopped"
        try:
            return direct.open(url).close()
        except OSError:
            time.sleep(0.2)
    raise TimeoutError(url)


@contextmanager
def jupyterlab(folder, theme="JupyterLab Light"):
    """Yields a function that gives the address of a notebook in `folder`."""
    port, token = free_port(), secrets.token_hex(8)
    with tempfile.TemporaryDirectory() as home:
        for plugin, settings in {**SETTINGS, "apputils-extension/themes": {"theme": theme}}.items():
            path = Path(home, "settings", "@jupyterlab", f"{plugin}.jupyterlab-settings")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        environment = os.environ | {
            "JUPYTERLAB_SETTINGS_DIR": f"{home}/settings",
            "JUPYTERLAB_WORKSPACES_DIR": f"{home}/workspaces",
            "JUPYTER_RUNTIME_DIR": f"{home}/runtime",
            "IPYTHONDIR": f"{home}/ipython",
        }
        options = [f"--port={port}", f"--IdentityProvider.token={token}", "--ip=127.0.0.1", *LAB_OPTIONS]
        options += ["--no-browser", "--allow-root", "--LabApp.expose_app_in_browser=True"]
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            wait_until_up(f"http://127.0.0.1:{port}/api", server)
            yield lambda notebook: f"http://127.0.0.1:{port}/lab/tree/{notebook}?token={token}&reset"
        finally:
            server.terminate()
            server.wait()


class Notebook:
    """A notebook that is open in the browser."""

    PANEL = "window.jupyterapp.shell.currentWidget"

    def __init__(self, page, address):
        self.page = page
        page.goto(address)
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status === 'idle' && {kernel}.connectionStatus === 'connected'")
        self.explorers = page.locator(".explorer")

    def command(self, name):
        self.page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.settle()
        saved = self.page.evaluate(f"JSON.stringify({self.PANEL}.model.toJSON().cells)")
        count = saved.count("application/vnd.jupyter.widget-view+json")
        expect(self.explorers.locator("img")).to_have_count(count, timeout=60_000)

    def settle(self):
        """Wait until the kernel has dealt with all that the page sent or was holding back."""
        for _ in range(2):
            self.execute("")
        expect(self.page.locator(".explorer button:text-is('Stop'):enabled")).to_have_count(
            0, timeout=300_000
        )
        self.page.wait_for_timeout(50)

    def execute(self, code):
        """Run code in the kernel, outside any cell, and return what it printed."""
        script = f"""async code => {{
            const future = {self.PANEL}.sessionContext.session.kernel.requestExecute(
                {{code, store_history: false}});
            let printed = "";
            future.onIOPub = m => {{ printed += m.content.text ?? m.content.traceback?.join("\\n") ?? "" }};
            await future.done;
            return printed;
        }}"""
        return self.page.evaluate(script, code)

    def cell(self, name):
        """Select the cell that has this id, or else the first whose code holds this text."""
        script = f"""async name => {{
            const notebook = {self.PANEL}.content;
            const models = notebook.widgets.map(cell => cell.model);
            const holds = model => model.type === "code" && model.sharedModel.getSource().includes(name);
            const index = models.indexOf(models.find(model => model.id === name) ?? models.find(holds));
            notebook.activeCellIndex = index;
            await notebook.scrollToItem(index);
            notebook.activeCell.node.focus();
            return index;
        }}"""
        return self.page.locator(f".jp-Cell[data-windowed-list-index='{self.page.evaluate(script, name)}']")

    def start_cell(self, name, source=None):
        """Retype the cell if `source` is given, press Ctrl+Enter in it, and return its element."""
        cell = self.cell(name)
        if source is not None:
            retype = f"source => {self.PANEL}.content.activeCell.model.sharedModel.setSource(source)"
            self.page.evaluate(retype, source)
        self.page.keyboard.press("Control+Enter")
        return cell

    def run_cell(self, name, source=None):
        cell = self.start_cell(name, source)
        self.page.wait_for_timeout(200)
        self.settle()
        return cell

    def restart_kernel(self):
        self.page.evaluate(f"async () => {{ await {self.PANEL}.sessionContext.restartKernel() }}")
        self.settle()

    def problems(self):
        """Tracebacks, warnings, and explorers that show a failure."""
        selector = "[data-mime-type$='.stderr'], [data-mime-type$='.error'], [data-failed='true']"
        return self.page.locator(selector).all_inner_texts()
