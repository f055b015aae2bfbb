"""What is claimed, what evidence looks like, and the verdict that follows from the two."""
