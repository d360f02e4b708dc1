"""Plans, builds and locks a project's environment with uv."""
