"""What each user may choose next, from what they and others have chosen."""
