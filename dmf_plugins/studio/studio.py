"""What the page and the routes of one server share."""

from dataclasses import dataclass

from dmf_plugins.studio.catalog import Catalog
from dmf_plugins.studio.options import StudioOptions
from dmf_plugins.studio.visits import Visits


@dataclass(frozen=True)
class Studio:
    options: StudioOptions
    catalog: Catalog
    visits: Visits
