import random
import subprocess
import sys

import msgspec
import pytest

from tests.benchmarks.accuracy.fitting import estimators
from tests.benchmarks.accuracy.fitting.folds import fold, publisher
from untemplate.learning import fitted


def examples():
    dice = random.Random(1)
    rows = [{"cause": dice.random(), "noise": dice.random()} for _ in range(300)]
    return [estimators.Example(row, row["cause"] > 0.5) for row in rows]


def test_a_softmax_learns_what_wins_a_contest_under_each_setting():
    def contest(n):
        options = [{"high": float(at == 0), "low": float(at == 1), "night": float(n % 2)} for at in range(3)]
        return estimators.Contest(options, [at == n % 2 for at in range(3)])

    weights = estimators.softmax([contest(n) for n in range(200)], {}, ["night"], pull=0.1).weights
    assert weights["high"] > weights["low"]
    assert weights["high"] + weights["night:high"] < weights["low"] + weights["night:low"]


@pytest.mark.parametrize("fit", [estimators.linear, estimators.boosted])
def test_a_written_model_scores_and_names_its_reason(fit, tmp_path):
    estimators.write(fit(examples()), tmp_path / "m.json")
    model = msgspec.json.decode((tmp_path / "m.json").read_bytes(), type=fitted.Model)
    assert model.probability({"cause": 0.9}) > 0.9 > 0.1 > model.probability({"noise": 0.5})
    assert next(iter(model.reasons({"cause": 0.9, "noise": 0.9}))) == "cause"


def test_a_model_on_trial_stands_in_only_for_a_while():
    with fitted.using({"trial": fitted.Model(bias=2.0)}):
        assert fitted.model("trial").log_odds({}) == 2.0
    with pytest.raises(FileNotFoundError):
        fitted.model("trial")


def test_a_publishers_sites_share_a_fold(tmp_path):
    sites = [tmp_path / name for name in ("shop-acme-de", "book-acme", "acme-com")]
    assert {publisher(site) for site in sites} == {"acme"}
    assert len({fold(site) for site in sites}) == 1


def test_scoring_imports_no_scikit_learn():
    code = "import sys, untemplate.engine.learner, untemplate.learning.fitted; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
