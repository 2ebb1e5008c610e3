import gc
import sys


def main() -> None:
    """Imports take long enough for a Ctrl-C to land in them."""
    gc.set_threshold(200_000)  # Imports and schemas make many objects, and hardly any garbage.
    try:
        from conformance import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
