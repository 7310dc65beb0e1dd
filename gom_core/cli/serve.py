"""gom serve"""

from argparse import Namespace
from importlib import import_module
from importlib.util import find_spec

from .options import inspector_from, settings_from


def run(options: Namespace) -> int:
    settings, inspector = settings_from(options), inspector_from(options, disk_cache=False)
    # The page's code is under gom_core once installed, and beside it in a checkout that is not (a Space).
    package = "gom_core.ui" if find_spec("gom_core.ui") else "ui"
    import_module(f"{package}.server").serve(inspector, settings, options.runs, options.host, options.port)
    return 0
