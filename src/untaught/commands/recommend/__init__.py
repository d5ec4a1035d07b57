"""`recommend`: what to offer each user, and whether that beats offering what is popular."""
