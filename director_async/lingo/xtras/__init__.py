"""Xtras and XObjects: the bundled ones, and how users' own are attached."""
