"""What all visitors to one server share."""

from dmf_plugins.studio.catalog import Catalog
from dmf_plugins.studio.jobs import Queue
from dmf_plugins.studio.options import StudioOptions

PREVIEWS_AT_ONCE = 3


class Studio:
    def __init__(self, options: StudioOptions, catalog: Catalog) -> None:
        self.options, self.limits, self.catalog = options, options.limits, catalog
        self.queues = {kind: Queue() for kind in ("faces", "render", "original", "angles", "training")}
        self.queues["preview"] = Queue(PREVIEWS_AT_ONCE)

    def close(self) -> None:
        for queue in self.queues.values():
            queue.close()
