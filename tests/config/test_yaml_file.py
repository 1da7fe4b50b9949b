"""A config that is not valid YAML gets a message that names the cause."""

import pytest

from deburr import Pipeline
from deburr.errors import ConfigError


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```yaml\npreset: product\n```", "line 1: .* remove the ``` lines"),
        ('// ours\n{"preset": "product"}', "a comment starts with #"),
        ("locale:\xa0nl\npreset: product", "a no-break space"),
        ("fields:\n\ta: text", "line 2: .* a tab"),
    ],
)
def test_a_pasted_config_says_what_is_wrong(write, text, message):
    with pytest.raises(ConfigError, match=message):
        Pipeline(write("deburr.yaml", text))
