"""What goes with a video's picture: sound, subtitles and chapters."""
