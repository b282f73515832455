"""Layered networks of evolved neurons, built from parts that combine.

An individual's whole memory is one block of floats, its *body*. A step is a *program*: a list of stages, each a
compiled callback over all live bodies. Lanes run across a layer's neurons, so a finished episode costs nothing.
"""
