"""Layered networks of evolved neurons. Lanes run across the neurons of a layer."""
