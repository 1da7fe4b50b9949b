"""What languages write: CLDR through Babel, and small data files for what CLDR lacks."""
