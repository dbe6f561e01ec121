"""The renderer: it draws asset packs to teach the model, and is never used to apply an effect."""
