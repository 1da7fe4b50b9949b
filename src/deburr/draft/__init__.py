"""deburr init: a first config from the files themselves."""
