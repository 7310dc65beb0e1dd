"""Start the app from a checkout or on Hugging Face Spaces. Takes the options of `gom serve`."""

import sys

from gom_core.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
