import pytest
from twins.against_gymnasium import NAMES

import evosoma
from evosoma.runs.experiment import Experiment
from evosoma.runs.recipes import complete
from evosoma.tasks.twin import Twin


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("brain", ["recurrent", "small", "spiking"])
def test_an_id_gets_its_twin_and_a_recipe_that_suits_any_brain(name, brain):
    experiment = Experiment(complete({"task": name, "brain": brain}, {}))
    assert isinstance(experiment.task, Twin)
    assert experiment.config.name == brain


@pytest.mark.parametrize(("name", "aim"), [("CartPole-v1", 495), ("Acrobot-v1", -100), ("MountainCar-v0", -110)])
def test_the_default_recipe_solves_the_real_environment(name, aim, tmp_path):
    run = evosoma.train(name, out=tmp_path, workers=1, progress=False)
    assert run.evaluation.judge == name
    assert run.fresh >= aim
