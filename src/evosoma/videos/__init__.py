"""Videos of an agent and its neurons, drawn without a display."""
