from pathlib import Path

from dmf_plugins.publishing.release import check_project


def test_the_effect_is_ready_to_publish():
    assert check_project(Path(__file__).parents[1]).name == "whiskers"
