"""Uses the console over plain HTTP: it reads pages, and sends their forms as a browser would."""

from urllib.parse import urljoin

import httpx2
from bs4 import BeautifulSoup


class Console:
    def __init__(self, url):
        self.http = httpx2.Client(base_url=url, timeout=120, trust_env=False, follow_redirects=True)

    def sign_in(self, key):
        return self.open("/login").press("Sign in", key=key)

    def open(self, path, **query):
        return Page(self, self.http.get(path, params=query or None))


class Page:
    def __init__(self, console, response):
        self.console, self.response = console, response
        self.status, self.path = response.status_code, response.url.path
        self.html = BeautifulSoup(response.text, "html.parser")

    def texts(self, selector):
        return [text_of(element) for element in self.html.select(selector)]

    def text(self, selector="main"):
        [text] = self.texts(selector)
        return text

    def value(self, selector):
        [control] = self.html.select(selector)
        return _value_of(control)

    def follow(self, text):
        link = next(link for link in self.html.select("a") if text_of(link) == text)
        return self.console.open(link["href"])

    def press(self, label, /, near="", files=None, **typed):
        """Press the button with this label, in the card or row that holds the text `near`."""
        button = next(
            button
            for button in self.html.select("button")
            if text_of(button) == label
            and (not near or near in text_of(button.css.closest(".side, li, article")))
        )
        form = button.find_parent("form") or self.html.find(id=button["form"])
        controls = form.select("input[name], select, textarea")
        assert typed.keys() <= {control["name"] for control in controls} | {"proposal"}
        sent = {}
        for control in [*controls, *([button] if button.has_attr("name") else [])]:
            if control.get("type") not in ("checkbox", "file") or control.has_attr("checked"):
                sent.setdefault(control["name"], []).append(_value_of(control))
        sent = {name: value for name, value in (sent | typed).items() if value is not None}

        address = urljoin(str(self.response.url), form.get("action", ""))
        if form.get("method") == "post":
            return Page(self.console, self.console.http.post(address, data=sent, files=files))
        return self.console.open(address, **sent)


def text_of(element):
    return " ".join(element.get_text().split())


def _value_of(control):
    if control.name == "textarea":
        return control.get_text().removeprefix("\n").replace("\n", "\r\n")
    if control.name == "select":
        return (control.select_one("[selected]") or control.option)["value"]
    value = control.get("value", "")
    return value if control.get("type") == "hidden" else value.replace("\r", "").replace("\n", "")
