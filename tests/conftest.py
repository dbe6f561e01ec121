from dmf_core import cache


def pytest_configure(config):
    """What tests merge and compile in their own process does not crowd out the user's cache."""
    cache.CACHE = config.rootpath / ".pytest_cache" / "dmf"
