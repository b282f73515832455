"""How particular tasks and brains are drawn in videos and reports. Each names its views, which are imported on use."""
