"""`python -m evaleco_env` is the `evaleco` command."""

from evaleco_env.apps.cli.main import main

if __name__ == "__main__":
    main()
