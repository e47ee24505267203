"""The commands. Each one parses, calls the engine and prints."""
