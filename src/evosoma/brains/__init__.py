"""What evolves. A new brain is one file and one line in this table."""

from typing import Any

BRAINS: dict[str, Any] = {
    "recurrent": "evosoma.brains.network.configs:Recurrent",
    "adaptive": "evosoma.brains.network.configs:Adaptive",
    "simple": "evosoma.brains.network.configs:Simple",
    "small": "evosoma.brains.network.configs:Small",
    "same": "evosoma.brains.network.configs:Same",
    "linear": "evosoma.brains.network.configs:Linear",
    "aware": "evosoma.brains.network.configs:Aware",
    "joint": "evosoma.brains.network.configs:Joint",
    "masked": "evosoma.brains.network.configs:Masked",
    "hebbian": "evosoma.brains.network.configs:Hebbian",
    "hebbian-neuron": "evosoma.brains.network.configs:HebbianByNeuron",
    "reservoir": "evosoma.brains.network.configs:Reservoir",
    "shared": "evosoma.brains.network.configs:Shared",
    "spiking": "evosoma.brains.spiking.config:Spiking",
}
