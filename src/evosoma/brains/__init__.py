"""What evolves. A new brain is one file and one line in this table."""

from typing import Any

BRAINS: dict[str, Any] = {
    "recurrent": "evosoma.brains.network.designs:Recurrent",
    "simple": "evosoma.brains.network.designs:Simple",
    "small": "evosoma.brains.network.designs:Small",
    "same": "evosoma.brains.network.designs:Same",
    "aware": "evosoma.brains.network.designs:Aware",
    "joint": "evosoma.brains.network.designs:Joint",
    "masked": "evosoma.brains.network.designs:Masked",
    "hebbian": "evosoma.brains.network.designs:Hebbian",
    "hebbian-neuron": "evosoma.brains.network.designs:HebbianByNeuron",
    "reservoir": "evosoma.brains.network.designs:Reservoir",
    "shared": "evosoma.brains.network.designs:Shared",
    "spiking": "evosoma.brains.spiking:Spiking",
}
