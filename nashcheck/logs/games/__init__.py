"""Known games: their files, their exact Gap, and logs drawn from them."""
