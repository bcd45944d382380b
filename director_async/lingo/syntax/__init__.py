"""Lingo as text: what `value`, `do`, primary handlers and behaviors' parameters hold."""

from director_async.lingo.syntax.parse import compile_expression, compile_statements

__all__ = ["compile_expression", "compile_statements"]
