"""The second paper's claims, and the side studies that test them."""
