import os
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import get_native_id

import pytest

from gom_core.models.lane import Lane


def niceness():
    return os.getpriority(os.PRIO_PROCESS, get_native_id())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps a priority for each thread")
@pytest.mark.parametrize("started_at", [0, 12])
def test_model_work_gives_way_but_is_not_starved(started_at):
    def start():
        os.setpriority(os.PRIO_PROCESS, get_native_id(), max(started_at, niceness()))
        return niceness(), Lane().submit(niceness).result()

    with ThreadPoolExecutor(1) as pool:
        app, lane = pool.submit(start).result()
    assert lane == max(app, 5)
