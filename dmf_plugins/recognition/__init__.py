"""Face embeddings, for the tracker's numbers and for `dmf eval`. It registers no hook."""
