"""Plane rigid bodies in SIMD lanes, stepped as Box2D 2.3 steps them (Catto 2005: sequential impulses).

A task describes its links and joints to `model`, and steps them with `world`. The other files are that step's parts.
"""
