"""The methods of `cluster`, each choosing for itself what the user left open."""
