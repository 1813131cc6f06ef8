"""What a chapter shows. Every output is self-contained, so it reads the same in the book and in JupyterLab."""
