"""The paper's own backbone."""
