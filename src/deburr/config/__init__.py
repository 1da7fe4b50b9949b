"""deburr.yaml as pydantic models, with its vocabularies, plugins and presets."""

DEFAULT_STORE = ".deburr"
