"""The first paper's claims, and the side studies that test them."""
