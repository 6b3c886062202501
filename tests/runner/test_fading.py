"""Table 4 of Bernard and Alwan, on real speech."""

import pytest

from fadeline.runner import run


@pytest.fixture(scope="module")
def accuracy(shared):
    """Each receiver's figures, in the order of the links."""
    settings = {"corpus": shared / "speech" / "fsdd", "receiver": ["soft", "lambda", "rho"]}
    rows = [row for row in run("fading", settings, workers=1).rows if row.metric == "accuracy"]
    return {
        name: [row.value for row in rows if row.labels["receiver"] == name]
        for name in settings["receiver"]
    }


def test_floors(accuracy):
    assert len(accuracy["rho"]) == 8
    assert accuracy["rho"][0] >= 95
    assert accuracy["rho"][-1] >= 92


def test_lambda_beats_soft(accuracy):
    assert sum(accuracy["lambda"]) > sum(accuracy["soft"])


@pytest.mark.xfail(reason="rho and soft are level on test speech: see docs/fading.md")
def test_rho_beats_soft(accuracy):
    assert sum(accuracy["rho"]) > sum(accuracy["soft"])
