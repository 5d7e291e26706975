"""What applies when the caller names nothing. The CLI needs these without loading the engine."""

DEFAULT_PROTOCOL = "full"
OFFLINE_PROTOCOL = "offline"
DEFAULT_ALIAS = "default"
MODEL_VARIABLE = "VERIHARNESS_MODEL"
