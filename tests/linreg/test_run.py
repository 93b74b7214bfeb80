from linreg import descend
from tests.linreg.datasets import make_isotropic_objective


def test_status_is_diverged_above_stable_rate_unless_start_is_optimal():
    objective = make_isotropic_objective()
    assert descend(objective, learning_rate=2.01, epochs=1).status == "diverged"
    start = objective.to_data(objective.optimum)
    assert descend(objective, learning_rate=2.01, epochs=50, start=start).status == "converged"


def test_status_is_unfinished_during_transient_cost_growth_with_momentum():
    run = descend(make_isotropic_objective(), learning_rate=3.795, optimizer="momentum", epochs=18)
    assert run.costs[-1] > 100 * run.costs[0]
    assert run.status == "unfinished"
