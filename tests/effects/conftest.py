from effects.toys import dmf, site

__all__ = ["dmf", "site"]
