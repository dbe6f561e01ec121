"""The Create tab: art or photos, and the projects that are trained on them."""
