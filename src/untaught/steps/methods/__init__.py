"""The methods behind `--method`, each choosing for itself what the user left open."""
