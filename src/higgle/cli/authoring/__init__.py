"""Write an agent, then test, debug and tune it."""
