"""The social-attention figures. Each function returns a :class:`~infantlib.style.Chart`."""
