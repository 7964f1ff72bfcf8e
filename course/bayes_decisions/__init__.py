"""The figures, explorers and stand-ins of chapter 3."""
