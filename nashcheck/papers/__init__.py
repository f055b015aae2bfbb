"""The papers that ship with nashcheck. Each is a folder with a paper.toml, as a user's is."""
