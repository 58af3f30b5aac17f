import sys


def main() -> None:
    """A hook runs before each of a user's prompts, and can't wait for Typer to load."""
    if sys.argv[1:2] == ["hook"]:
        from engram.cli import hook

        hook.main(sys.argv[2:])
    else:
        from engram.cli import main as commands

        commands.main()


if __name__ == "__main__":
    main()
