"""The parts of the page that Gradio lacks. Each is a script in `static/` that sets text, never markup."""

from typing import Any

import gradio as gr


def widget(kind: str, value: object = None, *, name: str | None = None, **props: Any) -> gr.HTML:
    # No value may go through the template: Gradio runs what Handlebars makes of it as JavaScript.
    mount = f"import('/studio/static/{kind}.js').then(m => m.mount({{element, props, trigger, watch}}))"
    return gr.HTML(
        value,
        html_template="",
        js_on_load=mount,
        apply_default_css=False,
        elem_id=name or kind,
        elem_classes=f"dmf-{kind}",
        **props,
    )


def note(text: str = "", *, problem: bool = False, link: str = "", label: str = "") -> dict[str, object]:
    """The value of a `note` widget: some text, and a file to download."""
    return {"text": text, "problem": problem, "link": link, "label": label}
