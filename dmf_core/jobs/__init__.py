"""Running an editor over files: photos, videos and batches of them."""

from dmf_core.interfaces.jobs import Outcome, OutputOptions, Report, Skipped
from dmf_core.jobs.cluster import Cluster, PortableEditor, edit_on_cluster
from dmf_core.jobs.files import edit_file, edit_files
from dmf_core.jobs.planning import plan_outputs

__all__ = [
    "Cluster",
    "Outcome",
    "OutputOptions",
    "PortableEditor",
    "Report",
    "Skipped",
    "edit_file",
    "edit_files",
    "edit_on_cluster",
    "plan_outputs",
]
