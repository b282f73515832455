"""Plane rigid bodies in SIMD lanes, stepped as Box2D 2.3 steps them (Catto 2005: sequential impulses).

Records are functions of the lane width, and the compiled functions take any width. One step of a world is:

1. add gravity and forces to the velocities;
2. `prepare` each contact and joint, which applies the impulses of the last step;
3. `push` through each joint and then each contact, a fixed number of times;
4. `drift` each body;
5. `correct` each contact and then each joint, until all are within their slop;
6. take each body that would have passed into the ground back to its time of impact.
"""
