"""Jointed robots that move in a plane, in SIMD lanes, by MuJoCo's equations (its manual's chapter "Computation").

`support` says whether the simulator has all that a model uses, and `model` and `pairs` copy it into the `records`.
One evaluation of the dynamics is then:

1. `kinematics`: place each link, and sum the forces that are no constraints;
2. `constraints`: find the joint limits and contacts in reach, with their weights and reference accelerations;
3. `solver`: find which of them push, solving each guess by the articulated-body algorithm in `articulated`.

`integrators` makes time steps of it and `task` an episode. `runners` and `pendulums` are Gymnasium's six environments.
The machine code reads the model from the records, so one compilation serves every model.
"""
