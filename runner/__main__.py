"""`python -m fadeline.runner` is the `fadeline` command."""

from .cli import main

main(prog_name="fadeline")
