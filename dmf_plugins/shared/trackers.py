"""A tracker for use outside the pipeline."""

from dmf_core import Settings
from dmf_core.interfaces import Selection, Tracker
from dmf_core.plugins import named, with_defaults


def new_tracker(selection: Selection, name: str = Settings.tracker) -> Tracker:
    """For one video or photo. Only "numbered" tells people apart, at the cost of the embedder."""
    tracker = with_defaults(named("dmf_trackers", name)(), Tracker)
    tracker.expect(selection)
    return tracker
