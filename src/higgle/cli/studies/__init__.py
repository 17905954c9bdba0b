"""Run a study with paid participants."""
