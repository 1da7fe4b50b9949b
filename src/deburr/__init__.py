"""Turn raw scraper output into one typed, validated dataset."""
