import pytest


@pytest.fixture(scope="session", autouse=True)
def cache_of_their_own(tmp_path_factory):
    """Tests neither read nor crowd out the user's cached tolerances."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dmf_plugins.compact.tolerance_cache.CACHE", tmp_path_factory.mktemp("tolerances"))
        yield
