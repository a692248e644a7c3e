"""See which images are withheld for hidden boards, and release them."""
