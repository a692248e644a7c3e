"""Start a method of your own, check it, rename it or delete it."""
