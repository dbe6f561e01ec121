"""Running an editor over files: photos, videos and batches of them."""

from dmf_core.jobs.cluster import Cluster, edit_on_cluster
from dmf_core.jobs.contract import FrameEditor, Outcome, OutputOptions, Progress, Report, Skipped
from dmf_core.jobs.files import edit_file, edit_files
from dmf_core.jobs.planning import plan_outputs

__all__ = [
    "Cluster",
    "FrameEditor",
    "Outcome",
    "OutputOptions",
    "Progress",
    "Report",
    "Skipped",
    "edit_file",
    "edit_files",
    "edit_on_cluster",
    "plan_outputs",
]
