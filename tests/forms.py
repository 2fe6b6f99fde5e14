"""A page's forms, filled in and sent as a browser would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

HTMX = {"HX-Request": "true"}


@dataclass
class Form:
    action: str
    is_htmx: bool
    values: dict = field(default_factory=dict)
    # What each button adds, and the choices of each select and checkbox.
    buttons: list = field(default_factory=list)
    choices: dict = field(default_factory=dict)

    def send(self, person, **typed):
        values = {name: value for name, value in (self.values | typed).items() if value is not None}
        values = {
            name: re.sub("\r?\n", "\r\n", value) if isinstance(value, str) else value
            for name, value in values.items()
        }
        return person.web.post(self.action, values, headers=HTMX if self.is_htmx else {}, follow=True)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms = address, []
        self.form = self.select = self.textarea = None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form" and given.get("method") == "post":
            self.form = Form(given.get("action") or self.address, "hx-post" in given)
            self.forms.append(self.form)
        elif self.form is None:
            return
        elif tag == "input" and name:
            self._input(name, given)
        elif tag == "button":
            self.form.buttons.append({name: given["value"]} if name else {})
        elif tag == "textarea":
            self.textarea, self.form.values[name] = name, ""
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and "value" in given:
            self.form.choices.setdefault(self.select, []).append(given["value"])
            if "selected" in given or self.select not in self.form.values:
                self.form.values[self.select] = given["value"]

    def _input(self, name, given):
        if given.get("type") == "checkbox":
            self.form.choices.setdefault(name, []).append(given.get("value", "on"))
            if "checked" in given:
                self.form.values[name] = given.get("value", "on")
        elif name == "fingerprint":
            self.form.values.setdefault(name, []).append(given["value"])
        elif given.get("type") != "submit":
            self.form.values[name] = given.get("value") or ""

    def handle_data(self, text):
        if self.textarea:
            self.form.values[self.textarea] += text

    def handle_endtag(self, tag):
        if tag == "textarea" and self.textarea:
            self.form.values[self.textarea] = self.form.values[self.textarea].removeprefix("\n")
            self.textarea = None
        elif tag == "select":
            self.select = None
        elif tag == "form":
            self.form = None


def forms_in(html, address=""):
    reader = _Reader(address)
    reader.feed(html)
    return [form for form in reader.forms if "logout" not in form.action]


def form_in(response, ending, holding=None):
    """The first form whose address has this ending and, if one is named, this field."""
    found = forms_in(response.text, response.request["PATH_INFO"])
    return next(form for form in found if form.action.endswith(ending) and holding in (None, *form.values))
