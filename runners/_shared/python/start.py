"""Starts runner.py with the garbage collector off, which would only slow the imports down."""

import gc

if __name__ == "__main__":
    gc.disable()
    import runner

    runner.main()
