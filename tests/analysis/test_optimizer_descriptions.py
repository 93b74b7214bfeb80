from linreg.optimizers import OPTIMIZERS
from linreg_app.analysis.optimizer_descriptions import OPTIMIZER_DESCRIPTIONS


def test_optimizer_descriptions_cover_every_optimizer():
    assert OPTIMIZER_DESCRIPTIONS.keys() == OPTIMIZERS.keys()


def test_optimizer_descriptions_have_lookahead_code_where_optimizer_uses_lookahead():
    for name, optimizer_class in OPTIMIZERS.items():
        assert bool(OPTIMIZER_DESCRIPTIONS[name].lookahead_code) == optimizer_class.uses_lookahead
