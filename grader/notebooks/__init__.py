"""From a chapter's text to its worked notebook and its student notebook."""
