"""Running an editor over files: photos, videos and batches of them."""

from dmf_core.jobs.contract import FrameEditor, OutputOptions, Progress, Report
from dmf_core.jobs.files import edit_file, edit_files
from dmf_core.jobs.planning import plan_outputs

__all__ = ["FrameEditor", "OutputOptions", "Progress", "Report", "edit_file", "edit_files", "plan_outputs"]
