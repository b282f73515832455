"""What all figures and videos share. The colours are those of Okabe & Ito (2008), safe for colour-blind readers."""

BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
INK, GREY, RULE, TINT, PAPER = "#1f2933", "#5f6b76", "#d3d9df", "#f1f4f7", "#ffffff"
SERIES = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, INK)


def layer_names(layers: int) -> list[str]:
    return ["input layer", *(f"hidden layer {number}" for number in range(1, layers - 1)), "output layer"]


def spoken(name: str) -> str:
    """The name of a sensor, an assembly or a motor, for a label."""
    return name.replace("_", " ")
