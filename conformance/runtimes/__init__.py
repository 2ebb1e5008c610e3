"""Real compilers and runtimes: installing them, building runners, and talking to those."""
