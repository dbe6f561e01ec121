"""The page, and its place on the server."""

import os
from typing import cast

import gradio as gr
from fastapi import FastAPI
from starlette.routing import Mount

from dmf_plugins.studio.edit_tab import EditTab
from dmf_plugins.studio.routes import STATIC
from dmf_plugins.studio.studio import Studio
from dmf_plugins.studio.visits import MAX_VISITS
from dmf_plugins.studio.widgets import widget

MAX_WAITING = 64
STYLES = ("page", "pickers", "screen")
PRIVACY = "Your files are not shown to other visitors, and are deleted when you close this page."


def mount_page(app: FastAPI, studio: Studio) -> Mount:
    # Or Gradio sums up all past events, for a page that we don't serve, after each new one.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(10**9))
    # Each of these is on by default or by an environment variable.
    off = dict.fromkeys(
        ("run_history", "show_error", "ssr_mode", "enable_monitoring", "pwa", "mcp_server"), False
    )
    gr.mount_gradio_app(
        app,
        _page(studio).queue(api_open=False, max_size=MAX_WAITING),
        "/",
        footer_links=[],
        theme=_theme(),
        head="".join(f'<link rel="stylesheet" href="/studio/static/{name}.css">' for name in STYLES),
        favicon_path=str(STATIC / "icon.svg"),
        **off,
    )
    return cast(Mount, app.routes[-1])


def _page(studio: Studio) -> gr.Blocks:
    options = studio.options
    with gr.Blocks(title=options.title, analytics_enabled=False, fill_width=True) as blocks:
        tagline = (
            "Put an effect on your video, photo or camera."
            if options.audience
            else "Face effects for real video"
        )
        header = widget("header", title=options.title, tagline=tagline)
        if options.audience:
            EditTab(studio, blocks)
            widget("note", {"text": PRIVACY}, name="privacy")
        else:
            from dmf_plugins.studio.create_tab import CreateTab

            with gr.Tabs(elem_id="tabs") as tabs:
                with gr.Tab("Edit", id="edit"):
                    edit = EditTab(studio, blocks)
                with gr.Tab("Create", id="create") as tab:
                    CreateTab(studio, tabs, tab, edit)

        def arrive(request: gr.Request) -> str:
            return studio.visits.of(request.session_hash).address

        def leave(request: gr.Request) -> None:
            studio.visits.end(request.session_hash)

        blocks.load(arrive, outputs=header, queue=False, show_progress="hidden", api_visibility="private")
        blocks.unload(leave)
    blocks.state_session_capacity = MAX_VISITS
    return blocks


def _theme() -> gr.Theme:
    fonts = ["Segoe UI", "Roboto", "Helvetica Neue", "Arial", "sans-serif"]
    return gr.themes.Base(
        primary_hue="orange",
        secondary_hue="orange",
        neutral_hue="stone",
        radius_size="lg",
        font=fonts,
        font_mono=["monospace"],
    ).set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover_dark="*primary_600",
        block_title_text_color="*body_text_color",
        block_title_text_color_dark="*body_text_color",
        block_title_text_weight="600",
        block_radius="*radius_lg",
        input_radius="*radius_md",
        body_text_color_subdued="*neutral_500",
    )
