"""A video's picture: decoding, editing in place and encoding."""
